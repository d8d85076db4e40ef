import type { Caller } from '@slipway/contracts';
import { createContext, use } from 'react';

export const CallerContext = createContext<Caller | undefined>(undefined);

/** Only decides what to offer. The server checks every request. */
export const useIsOperator = (): boolean => ['operator', 'admin'].includes(use(CallerContext)?.role ?? '');
