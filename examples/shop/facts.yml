# As `ansible -m setup` gives them, cut down to what this repo reads. `module_setup` says that nothing is missing.
web1: { module_setup: true, ansible_processor_vcpus: 4 }
web2: { module_setup: true, ansible_processor_vcpus: 4 }
web3: { module_setup: true, ansible_processor_vcpus: 2 }
