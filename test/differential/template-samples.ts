import type { Random } from 'random-js';
import type { Sample } from './compare.js';
import { Grammar, type Rules } from './grammar.js';
import { EXPRESSION_RULES, STATEMENT_RULES, VARIABLES } from './template-language.js';

export const PROJECT = {
  hosts: 'web1\n',
  'ansible.cfg': '[defaults]\njinja2_extensions = jinja2.ext.do,jinja2.ext.loopcontrols\n',
  'group_vars/all.yml': VARIABLES,
  'templates/part.j2': "part {{ v | default('-') }} {{ n }}\n",
  'templates/lone.j2': '{{ xs }}',
  'templates/empty.j2': '',
  'templates/sets.j2': '{% set v = 9 %}{% set _ = xs.append(7) %}{{ v }}\n\n',
  'templates/macros.j2':
    "{% set k = 5 %}{% macro m(a, b=2) %}{{ a }}:{{ b }}:{{ n | default('-') }}{% endmacro %}text\n",
  'templates/base.j2': '<{% block a %}A{{ n }}{% endblock %}|{% block b %}{{ xs }}{% endblock %}>\n',
};

const RULES: Rules = { ...EXPRESSION_RULES, ...STATEMENT_RULES };

export function generate(random: Random, index: number): Sample {
  const grammar = new Grammar(RULES, random);
  const start = random.pick(['lone', 'lone', 'lone', 'document', 'document', 'spacing', 'mutation', 'iteration']);
  const text = grammar.expand(start, random.integer(2, 5));
  if (random.bool(0.7)) return { template: text };
  return { template: `{{ lookup('template', '${index}.j2') }}`, files: { [`templates/${index}.j2`]: text } };
}
