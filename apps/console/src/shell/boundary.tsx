import { Component, type ReactNode } from 'react';
import { Notice } from '../parts/notice';

/** Most often the server was upgraded, and no longer has this version's files. */
export class Boundary extends Component<{ children: ReactNode }, { hasFailed: boolean }> {
  override state = { hasFailed: false };

  static getDerivedStateFromError() {
    return { hasFailed: true };
  }

  override render() {
    if (!this.state.hasFailed) return this.props.children;
    return (
      <Notice tone="bad" title="This page could not be shown.">
        <p>Slipway may have been upgraded since the console was opened.</p>
        <button onClick={() => location.reload()}>Reload</button>
      </Notice>
    );
  }
}
