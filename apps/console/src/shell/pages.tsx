import { ClusterPage } from '../cluster/cluster-page';
import { LazyEditor } from '../editor/lazy-editor';
import { FleetPage } from '../fleet/fleet-page';
import { Heading } from '../parts/heading';
import { NoSuchPage } from '../parts/states';
import { Boundary } from './boundary';
import { useRoute } from './route';

export function Pages() {
  const [section, name, tab = ''] = useRoute().path;
  return <Boundary key={`${section ?? ''}/${name ?? ''}`}>{pageAt(section, name, tab)}</Boundary>;
}

function pageAt(section: string | undefined, name: string | undefined, tab: string) {
  if (section === undefined) return <FleetPage />;
  if (section === 'clusters' && name !== undefined) return <ClusterPage name={name} tab={tab} />;
  return section === 'new' ? (
    <>
      <Heading text="New cluster" />
      <LazyEditor />
    </>
  ) : (
    <>
      <Heading text="Not found" />
      <NoSuchPage />
    </>
  );
}
