import { type Encoder, encodeText } from '../../eval/encode.js';
import { Gaps } from '../../jinja/preview/preview.js';
import { Dict } from '../../python/dict.js';
import type { Value } from '../../python/values.js';
import type { PayloadPreview, Target, TaskPayload } from '../../tasks/payload.js';
import { toJson } from './response-body.js';

function field(name: string, value: Value | undefined, encoder: Encoder): string {
  return value === undefined ? '' : `,"${name}":${encoder.encode(value)}`;
}

function targetJson({ connection, become, variables }: Target, encoder: Encoder): string {
  const { type, address, port, user } = connection;
  const reach = field('address', address, encoder) + field('port', port, encoder) + field('user', user, encoder);
  const escalation = become
    ? `,"become":{"method":${encoder.encode(become.method)}${field('user', become.user, encoder)}}`
    : '';
  return `,"connection":{"type":${encoder.encode(type)}${reach}}${escalation}${field('targetVars', variables, encoder)}`;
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

/** Written field by field, since a plan may have millions. */
export function payloadJson(payload: TaskPayload, encoder: Encoder): string {
  const { status, faults, target } = payload;
  const maskedBefore = encoder.maskCount;
  const json =
    `{"id":${encodeText(payload.id)},"step":${payload.step},"host":${encodeText(payload.host)}` +
    `,"name":${encoder.encode(payload.name)},"source":${encodeText(payload.source)}${field('item', payload.item, encoder)}` +
    `,"status":"${status}","action":${encodeText(payload.action)}` +
    (payload.local ? ',"local":true' : '') +
    field('args', payload.args, encoder) +
    field('content', payload.content, encoder) +
    field('environment', payload.environment, encoder) +
    field('delegateTo', payload.delegateTo, encoder) +
    (target ? targetJson(target, encoder) : '') +
    field('options', payload.options, encoder) +
    (status === 'failed' ? `,"error":${toJson(faults[0]?.toDiagnostic())}` : '') +
    (status === 'deferred' ? `,"needs":${toJson(payload.needs)}` : '');
  const isMasked = encoder.maskCount > maskedBefore;
  if (status !== 'deferred' && !(isMasked && status === 'ready'))
    return isMasked ? `${json},"masked":true}` : `${json}}`;
  const preview = payload.preview ?? { args: payload.args, content: payload.content, gaps: new Gaps() };
  return `${json}${isMasked ? ',"masked":true' : ''}${previewJson(preview, encoder)}}`;
}
