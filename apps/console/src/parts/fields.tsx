import type { ChangedField } from '@slipway/contracts';
import { phraseField } from '@slipway/presentation';

export function Fields({ fields }: { fields: readonly ChangedField[] }) {
  return (
    fields.length > 0 && (
      <ul className="fields">
        {fields.map((field, index) => (
          <li key={index}>{phraseField(field)}</li>
        ))}
      </ul>
    )
  );
}
