/** Each has a colour and a shape of its own. */
export type Tone = 'good' | 'busy' | 'warn' | 'bad' | 'idle';
