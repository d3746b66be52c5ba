import type { Source } from '../../../diagnostics/diagnostic.js';
import { didYouMean } from '../../../diagnostics/suggest.js';
import { parseBoolean } from '../../../formats/boolean.js';
import type { Value } from '../../../python/values.js';
import type { Fault } from '../report.js';
import { meantBy } from '../spelling/likeness.js';
import type { ModuleDescription, OptionDescription } from './description.js';

export interface GivenOption {
  readonly name: string;
  /** Absent where it is not known. */
  readonly value: Value | undefined;
  readonly source: Source;
}

export interface OptionFault extends Fault {
  /** Set where Ansible may let it pass. */
  readonly isDoubtful?: boolean;
}

/** A module's options, by every name that each has. */
export class ModuleOptions {
  readonly #byName = new Map<string, OptionDescription>();

  /** @param module As the task spells it. */
  constructor(
    private readonly module: string,
    private readonly description: ModuleDescription,
  ) {
    const options = Object.entries(description.options);
    for (const [, option] of options) for (const alias of option.aliases ?? []) this.#byName.set(alias, option);
    for (const [name, option] of options) this.#byName.set(name, option);
  }

  /** An option that the module does not have, or a value that is none of its choices. */
  faultOf({ name, value, source }: GivenOption): OptionFault | undefined {
    const option = this.#byName.get(name);
    if (option) return value === undefined ? undefined : this.#choiceFault(option, { name, value, source });
    if (name.startsWith('_') || this.#isInCode(name)) return undefined;
    const isDoubtful = this.description.isOpen === true;
    if (isDoubtful && !meantBy(name, this.#byName.keys())) return undefined;
    const hint = didYouMean(name, this.#byName.keys());
    const message = `the module '${this.module}' has no option '${name}'`;
    return { code: 'option', message, source, subject: name, hint, isDoubtful };
  }

  /** @param names All that the task gives. One that misspells a required option is a fault already. */
  missing(names: readonly string[], source: Source): OptionFault[] {
    const strays = names.filter((name) => !this.#byName.has(name));
    return Object.entries(this.description.options)
      .filter(([name, { required, aliases = [], unless = [] }]) => {
        const spellings = [name, ...aliases, ...unless];
        const isGiven = names.some((given) => spellings.includes(given));
        return required && !isGiven && !strays.some((stray) => didYouMean(stray, spellings));
      })
      .map(([name]) => ({
        code: 'option',
        message: `the module '${this.module}' needs the option '${name}'`,
        source,
        subject: this.module,
      }));
  }

  #choiceFault({ choices, type }: OptionDescription, { name, value, source }: GivenOption): OptionFault | undefined {
    if (!choices || type === 'bool') return undefined;
    const members = type !== 'list' ? [value] : typeof value === 'string' ? value.split(',') : [value].flat();
    const stray = members.find((member) => typeof member === 'string' && !this.#isChoice(member, choices));
    if (typeof stray !== 'string') return undefined;
    const hint = didYouMean(stray, choices) ?? `Use one of ${choices.join(', ')}.`;
    const message = `the option '${name}' of '${this.module}' cannot be '${stray}'`;
    return { code: 'option', message, source, subject: stray, hint };
  }

  /** YAML turns a choice such as `yes` into a boolean, and Ansible turns it back. */
  #isChoice(text: string, choices: readonly string[]): boolean {
    const flag = parseBoolean(text);
    const isSameFlag = (choice: string): boolean => flag !== undefined && parseBoolean(choice) === flag;
    return choices.includes(text) || choices.some(isSameFlag) || this.#isInCode(text);
  }

  #isInCode(word: string): boolean {
    const { code = '' } = this.description;
    return [`'${word}'`, `"${word}"`, `${word}=dict(`, `${word} = dict(`].some((spelling) => code.includes(spelling));
  }
}
