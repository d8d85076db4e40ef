/** Stands for a private value in a diff and in a printed revision. A spec that holds it is refused. */
export const WITHHELD = 'WITHHELD-BY-SLIPWAY';

/** How one side of a comparison marks a value that the other side lacks, so that a diff still shows the change. */
export type Side = 'old' | 'new';

export const standIn = (isShared: boolean, side: Side) => (isShared ? WITHHELD : `${WITHHELD}-${side}`);

/** Such as a last-applied annotation, or a manifest inside a ConfigMap. JSON within JSON has its quotes escaped. */
export const holdsSecretManifest = (text: string) => /\bkind[\\"']*\s*:[\s\\"']*Secret(?:List)?\b/.test(text);
