- id: varforge
  name: varforge check
  description: Finds what the commit would break in an Ansible repo, without touching a host.
  language: node
  entry: varforge check
  args: [--all, --since, HEAD]
  # A change to any file may break a playbook that was not touched.
  pass_filenames: false
  always_run: true
