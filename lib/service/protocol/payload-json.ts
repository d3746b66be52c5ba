import { type Encoder, encodeText } from '../../eval/encode.js';
import type { Value } from '../../python/values.js';
import type { Target, TaskPayload } from '../../tasks/payload.js';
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

/** Written field by field, since a plan may have millions. */
export function payloadJson(payload: TaskPayload, encoder: Encoder): string {
  const { status, faults, target } = payload;
  return (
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
    (status === 'deferred' ? `,"needs":${toJson(payload.needs)}` : '') +
    '}'
  );
}
