# Save as .github/workflows/varforge.yml. For OWNER/varforge@main, write where your copy of Varforge is, and a tag.
on: pull_request
permissions: { contents: read, pull-requests: write }
jobs:
  varforge:
    runs-on: ubuntu-latest
    steps:
      - uses: OWNER/varforge@main
