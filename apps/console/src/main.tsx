import { createRoot } from 'react-dom/client';
import { App } from './shell/app';

createRoot(document.body.appendChild(document.createElement('div'))).render(<App />);
