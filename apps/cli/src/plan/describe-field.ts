import type { ChangedField } from '@slipway/contracts';
import { phraseField } from '@slipway/presentation';
import { oneLine } from '../terminal/printable';

export const describeField = (field: ChangedField) => oneLine(phraseField(field));
