ceph_origin: repository
ceph_repository: community
public_network: 10.1.0.0/24
cluster_network: 10.2.0.0/24
radosgw_address_block: 10.1.0.0/24
generate_fsid: false
fsid: 6f1c1c6e-0000-4000-8000-000000000001
devices: [/dev/sdb, /dev/sdc]
dashboard_admin_password: example
grafana_admin_password: example
ceph_conf_overrides:
  global: { osd_pool_default_size: 2 }
