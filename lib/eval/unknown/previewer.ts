import { VarforgeError } from '../../diagnostics/errors.js';
import { NO_NEEDS, UnknownValue } from '../../diagnostics/unknown.js';
import { Hole, HoleRead, UNKNOWN_HOLE } from '../../jinja/preview/hole.js';
import type { Preview, Previewer, Watched } from '../../jinja/preview/preview.js';
import { Gaps } from '../../jinja/preview/preview.js';
import type { TemplateFileOptions } from '../../plugins/context.js';
import type { Slot } from '../../python/lazy.js';
import type { Value } from '../../python/values.js';
import { Undefined } from '../../python/values.js';
import type { RunTemplate } from '../../templar/templar.js';
import { renderFile } from '../../templar/templar.js';
import { MASK } from '../encode.js';
import type { Origin } from '../evaluation.js';
import { Evaluation } from '../evaluation.js';
import type { Marked } from '../marks.js';
import { addMarks, adopt, DATA, hasMark, hasRead, marked, SECRET } from '../marks.js';
import type { Scope } from '../scope.js';
import { concealedError, concealedUnknown } from '../secrets/conceal.js';
import type { Session } from '../session.js';
import { View } from './doubts.js';
import { previewOfSlot } from './previews.js';

/** Gives previews what they need of the engine: marks, variables and the previews of those. */
class ScopePreviewer implements Previewer {
  readonly mask = MASK;
  hasMetHole = false;
  #hasReadData = false;

  constructor(private readonly scope: Scope) {}

  watch<T>(work: () => T): Watched<T> {
    // Each part of a template that is itself a secret is one too, with its faults and the keys of its needs.
    const isWithinSecret = hasRead(SECRET);
    const read = marked(() => {
      if (isWithinSecret) addMarks(SECRET);
      // Text from outside may have been stored by an earlier statement, and must still never be evaluated.
      if (this.#hasReadData) addMarks(DATA);
      return work();
    });
    this.#hasReadData ||= hasMark(read.marks, DATA);
    return watched(read, this.scope.place.session);
  }

  slotOf(name: string): Slot | undefined {
    return this.scope.slot(name);
  }

  previewOf(slot: Slot): Preview {
    return previewOfSlot(slot, this.scope.place.session);
  }

  isView(value: Value): boolean {
    return value instanceof View;
  }

  onHole(): void {
    this.hasMetHole = true;
  }
}

/** A limit or a crash is no hole: it ends the preview. */
export function watched<T>({ value, thrown, marks }: Marked<T>, { reveal, project }: Session): Watched<T> {
  const isSecret = hasMark(marks, SECRET) && !reveal;
  const { proviso } = marks;
  if (!thrown) return { value, thrown, isSecret, proviso };
  if (thrown instanceof UnknownValue)
    return { value, thrown: isSecret ? concealedUnknown(thrown) : thrown, isSecret, proviso };
  if (!(thrown instanceof VarforgeError) || thrown.code === 'limit') throw thrown;
  return { value, thrown: isSecret ? concealedError(thrown, project) : thrown, isSecret, proviso };
}

/** An evaluation whose templates go on past what is unknown. */
export class PreviewEvaluation extends Evaluation {
  readonly gaps = new Gaps();
  #previewer: ScopePreviewer | undefined;

  /** Hand it to the templar in place of a plain render. */
  readonly run: RunTemplate = (template, context, loader) => {
    const evaluation = context as PreviewEvaluation;
    evaluation.#previewer = new ScopePreviewer(evaluation.scope);
    const { value, gaps } = template.preview(context, loader, evaluation.#previewer);
    this.gaps.absorb(gaps);
    return value;
  };

  override within(scope: Scope, origin: Origin): Evaluation {
    const inner = new PreviewEvaluation(scope, origin);
    inner.#previewer = this.#previewer;
    return inner;
  }

  override random(): number {
    if (this.#previewer?.hasMetHole) throw new HoleRead(UNKNOWN_HOLE);
    return super.random();
  }

  override renderFile(path: string, options?: TemplateFileOptions): Value {
    const draws = this.draws;
    const read = marked(() => super.renderFile(path, options));
    const { thrown, isSecret, value } = watched(read, this.scope.place.session);
    if (thrown instanceof VarforgeError || value instanceof Undefined || !(thrown || isSecret)) return adopt(read);
    const inner = new PreviewEvaluation(this.scope, this.origin);
    inner.draws = draws;
    const previewed = renderFile(path, inner, options, inner.run);
    inner.gaps.addNeeds(thrown?.needs ?? NO_NEEDS);
    const hole = previewed instanceof Hole ? previewed : new Hole(!thrown);
    throw new HoleRead(hole, { value: hole.preview, gaps: inner.gaps });
  }
}
