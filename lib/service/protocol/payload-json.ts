import { type Encoder, encodeText } from '../../eval/encode.js';
import { Gaps } from '../../jinja/preview/preview.js';
import { Dict } from '../../python/dict.js';
import type { Value } from '../../python/values.js';
import type { PayloadPreview, Target, TaskPayload } from '../../tasks/payload.js';
import { toJson } from './response-body.js';

function field(name: string, value: Value | undefined, encoder: Encoder): string {
  return value === undefined ? '' : `,"${name}":${encoder.encode(value)}`;
}

/** Up to where the address goes. */
function targetOpening({ connection }: Target, encoder: Encoder): string {
  return `,"connection":{"type":${encoder.encode(connection.type)}`;
}

function targetClosing({ connection: { port, user }, become, variables }: Target, encoder: Encoder): string {
  const escalation = become
    ? `,"become":{"method":${encoder.encode(become.method)}${field('user', become.user, encoder)}}`
    : '';
  return `${field('port', port, encoder)}${field('user', user, encoder)}}${escalation}${field('targetVars', variables, encoder)}`;
}

function targetJson(target: Target, encoder: Encoder): string {
  const address = field('address', target.connection.address, encoder);
  return targetOpening(target, encoder) + address + targetClosing(target, encoder);
}

function previewJson(
  { skipped, args, content, environment, item, loop, when, target, gaps }: PayloadPreview,
  encoder: Encoder,
): string {
  if (skipped) return ',"preview":{"skipped":true}';
  const fault = gaps.faults.find(
    ({ certainty, fault }) => certainty === 'sure' || (certainty === 'provisional' && fault.code !== 'undefined'),
  )?.fault;
  return (
    `,"preview":{"args":${encoder.encode(args ?? new Dict())}${field('content', content, encoder)}` +
    field('environment', environment, encoder) +
    field('item', item, encoder) +
    field('loop', loop, encoder) +
    field('when', when, encoder) +
    (target ? targetJson(target, encoder) : '') +
    (fault ? `,"error":${toJson(fault.toDiagnostic())}}` : '}')
  );
}

/** A payload's JSON after its host, on either side of its address. */
interface Parts {
  readonly payload: TaskPayload;
  readonly before: string;
  readonly after: string;
}

/** Whether two payloads with the same arguments differ in nothing but their id, their host and its address. */
function isAlike(one: TaskPayload, other: TaskPayload): boolean {
  const [reach, otherReach] = [one.target?.connection, other.target?.connection];
  return (
    one.status === other.status &&
    Object.is(one.item, other.item) &&
    one.name === other.name &&
    one.source === other.source &&
    one.action === other.action &&
    one.local === other.local &&
    one.content === other.content &&
    one.environment === other.environment &&
    one.delegateTo === other.delegateTo &&
    one.options === other.options &&
    reach?.type === otherReach?.type &&
    reach?.port === otherReach?.port &&
    reach?.user === otherReach?.user &&
    one.target?.become === other.target?.become &&
    one.target?.variables === other.target?.variables
  );
}

const KEPT_PARTS = 2000;

/** Writes payloads field by field, since a plan may have millions. What the hosts of a step share is written once. */
export class PayloadEncoder {
  #step = -1;
  readonly #byArguments = new Map<Dict | undefined, Parts>();

  constructor(private readonly encoder: Encoder) {}

  encode(payload: TaskPayload): string {
    const { encoder } = this;
    const { step, args, status, content } = payload;
    if (step !== this.#step) this.#byArguments.clear();
    this.#step = step;
    const masksBefore = encoder.maskCount;
    const address = field('address', payload.target?.connection.address, encoder);
    let parts = encoder.maskCount === masksBefore ? this.#byArguments.get(args) : undefined;
    if (!parts || !isAlike(parts.payload, payload)) {
      parts = partsOf(payload, encoder, masksBefore);
      const isPlain = (status === 'ready' || status === 'skipped') && encoder.maskCount === masksBefore;
      if (isPlain && content === undefined && this.#byArguments.size < KEPT_PARTS) this.#byArguments.set(args, parts);
    }
    return `{"id":${encodeText(payload.id)},"step":${step},"host":${encodeText(payload.host)}${parts.before}${address}${parts.after}`;
  }
}

/** The pieces are joined, since that gives flat text, which is quick to copy again. */
function partsOf(payload: TaskPayload, encoder: Encoder, masksBefore: number): Parts {
  const { status, faults, target } = payload;
  const before = [
    `,"name":${encoder.encode(payload.name)},"source":${encodeText(payload.source)}`,
    field('item', payload.item, encoder),
    `,"status":"${status}","action":${encodeText(payload.action)}`,
    payload.local ? ',"local":true' : '',
    field('args', payload.args, encoder),
    field('content', payload.content, encoder),
    field('environment', payload.environment, encoder),
    field('delegateTo', payload.delegateTo, encoder),
    target ? targetOpening(target, encoder) : '',
  ];
  const after = [
    target ? targetClosing(target, encoder) : '',
    field('options', payload.options, encoder),
    status === 'failed' ? `,"error":${toJson(faults[0]?.toDiagnostic())}` : '',
    status === 'deferred' ? `,"needs":${toJson(payload.needs)}` : '',
  ];
  const isMasked = encoder.maskCount > masksBefore;
  if (isMasked) after.push(',"masked":true');
  if (status === 'deferred' || (isMasked && status === 'ready'))
    after.push(
      previewJson(payload.preview ?? { args: payload.args, content: payload.content, gaps: new Gaps() }, encoder),
    );
  return { payload, before: before.join(''), after: `${after.join('')}}` };
}
