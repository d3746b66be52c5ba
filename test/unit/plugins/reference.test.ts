import { expect, it } from 'vitest';
import { precedencePage } from '../../../infra/precedence-page.js';
import { referencePage } from '../../../infra/reference.js';
import { ALL_PLUGINS } from '../../../lib/templar/registry.js';

it('docs/plugins.md is what the declarations give; `npm run reference` writes it', async () => {
  await expect(referencePage(ALL_PLUGINS)).toMatchFileSnapshot('../../../docs/plugins.md');
});

it('docs/precedence.md is what the table gives; `npm run reference` writes it', async () => {
  await expect(precedencePage()).toMatchFileSnapshot('../../../docs/precedence.md');
});
