- hosts: all
  become: true
  gather_facts: false
  roles: [ceph-defaults, ceph-facts, ceph-handler, ceph-config]

- hosts: mons
  become: true
  gather_facts: false
  roles: [ceph-defaults, ceph-handler, ceph-mon]
