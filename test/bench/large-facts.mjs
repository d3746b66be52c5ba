/** About 50 KB, in the small nested pieces that `setup` returns. */
export function largeFactsOf(host) {
  const device = (index) => ({
    ...{ device: `eth${index}`, macaddress: `${host}:${index}`, mtu: 1500, active: true },
    ipv4: { address: `10.${index}.${host.length}.1`, netmask: '255.255.255.0' },
    features: Object.fromEntries(Array.from({ length: 30 }, (_, at) => [`offload_feature_${at}`, 'off [fixed]'])),
  });
  const devices = Array.from({ length: 44 }, (_, index) => [`ansible_eth${index}`, device(index)]);
  return { module_setup: true, ansible_hostname: host, ansible_memtotal_mb: 4096, ...Object.fromEntries(devices) };
}
