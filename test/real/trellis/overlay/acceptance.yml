# The roles of server.yml and deploy.yml that the repo holds itself.
- hosts: web
  become: true
  gather_facts: false
  roles:
    - common
    - fail2ban
    - ferm
    - sshd
    - mariadb
    - php
    - { role: memcached, when: sites_using_memcached | count > 0 }
    - { role: redis, when: sites_using_redis | count > 0 }
    - nginx
    - { role: letsencrypt, when: sites_using_letsencrypt | count > 0 }
    - wordpress-setup

- hosts: web
  gather_facts: false
  roles: [deploy]
