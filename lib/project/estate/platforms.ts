type Facts = Readonly<Record<string, string>>;

function linux(family: string, distribution: string, major: string, packages: string): Facts {
  return {
    ansible_system: 'Linux',
    ansible_os_family: family,
    ansible_distribution: distribution,
    ansible_distribution_major_version: major,
    ansible_pkg_mgr: packages,
    ansible_service_mgr: 'systemd',
  };
}

/** Only the facts that every host of the platform has alike. A point release changes Debian's and RHEL's version. */
export const PLATFORMS = {
  'debian-12': { ...linux('Debian', 'Debian', '12', 'apt'), ansible_distribution_release: 'bookworm' },
  'debian-13': { ...linux('Debian', 'Debian', '13', 'apt'), ansible_distribution_release: 'trixie' },
  'ubuntu-22.04': {
    ...linux('Debian', 'Ubuntu', '22', 'apt'),
    ansible_distribution_version: '22.04',
    ansible_distribution_release: 'jammy',
  },
  'ubuntu-24.04': {
    ...linux('Debian', 'Ubuntu', '24', 'apt'),
    ansible_distribution_version: '24.04',
    ansible_distribution_release: 'noble',
  },
  'rhel-9': { ...linux('RedHat', 'RedHat', '9', 'dnf'), ansible_distribution_release: 'Plow' },
  'amazon-2023': { ...linux('RedHat', 'Amazon', '2023', 'dnf'), ansible_distribution_version: '2023' },
} as const satisfies Record<string, Facts>;

export type Platform = keyof typeof PLATFORMS;
