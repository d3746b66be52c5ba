/** Values by the name of a `DescribeInstances` filter. An instance must pass them all. */
export type Ec2Filters = Readonly<Record<string, readonly string[]>>;

/** The instances that pass any of `include` and none of `exclude`. Its listing is an `Ec2Listing`. */
export interface Ec2Query {
  readonly kind: 'ec2';
  /** None stands for every region that the account has enabled. */
  readonly regions: readonly string[];
  readonly include: readonly Ec2Filters[];
  readonly exclude: readonly Ec2Filters[];
  /** The profile that the source expects. It is checked against the caller's, and never chosen. */
  readonly profile: string | undefined;
  readonly skipsForbiddenRegions: boolean;
}

export interface Ec2Listing {
  /** As EC2 describes them, in the order of their ids. A time is `{$time: epoch milliseconds}`. */
  readonly instances: readonly Readonly<Record<string, unknown>>[];
  readonly forbiddenRegions: readonly string[];
}

/** A source that only Ansible can read, such as a script. */
export interface AnsibleQuery {
  readonly kind: 'ansible';
  /** Tells the sides of a diff apart. */
  readonly place: string;
  readonly source: string;
  readonly run: () => Promise<string>;
}

/** Asks for hosts that no file lists. Two queries with the same JSON are the same query. */
export type ListingQuery = Ec2Query | AnsibleQuery;

/** The JSON text that answers a query. It is the same throughout a request. */
export type List = (query: ListingQuery) => string;
