/** The empty style is plain. */
export type ScalarStyle = '' | "'" | '"' | '|' | '>';

export interface ScalarNode {
  readonly kind: 'scalar';
  readonly tag: 'str' | 'int' | 'float' | 'bool' | 'null' | 'timestamp' | 'binary' | 'vault';
  readonly text: string;
  /** A wish, which is granted where the text and its place allow. */
  readonly style: ScalarStyle;
}

export interface CollectionNode {
  readonly kind: 'seq' | 'map';
  /** A mapping's keys and values alternate. */
  readonly children: YamlNode[];
  flow: boolean;
  /** Set if the node occurs more than once. */
  anchor: string | undefined;
}

export type YamlNode = ScalarNode | CollectionNode;
