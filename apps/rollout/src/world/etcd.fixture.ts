// etcd's rules for its member list, which is in `world.etcd`.

export function startMember(world, name, { cluster, mode, members }) {
  const list = world.etcd.get(cluster);
  const agent = world.agents.get(name);
  if (agent[cluster]) return;
  const { peerUrl } = members.find((member) => member.name === name);
  if (mode !== 'join') {
    const era = agent.assignment.restore;
    const isFirst = !list || (era !== world.eras.get(cluster) && list.every((member) => isGone(world, member)));
    if (!isFirst) throw new Error(`${name} founded a second ${cluster}`);
    if (cluster === 'main' && list && (mode !== 'restore' || agent.restoreFetched !== era)) {
      throw new Error(`${name} started without the data`);
    }
    agent[cluster] = 'started';
    world.eras.set(cluster, era);
    world.etcd.set(cluster, [{ id: `${cluster}-${name}`, name, peerUrls: [peerUrl], learner: false }]);
    world.leaders.set(cluster, `${cluster}-${name}`);
    return;
  }
  if (!list.some(({ id }) => id === `${cluster}-${name}`)) return;
  const urls = list.flatMap(({ peerUrls }) => peerUrls);
  // etcd exits when its list is not the cluster's, and kubelet starts it again.
  if (String(urls.toSorted()) !== String(members.map((member) => member.peerUrl).sort())) return;
  agent[cluster] = 'started';
  list[urls.indexOf(peerUrl)].name = name;
}

function isGone(world, { id }) {
  return world.vms.get(id.slice(id.indexOf('-') + 1)).state === 'released';
}

export function hasQuorum(world, members) {
  const voters = members.filter(({ learner }) => !learner);
  return voters.filter(({ name }) => !world.dead.has(name)).length > voters.length / 2;
}

export function isVoter(world, name, cluster) {
  const list = world.etcd.get(cluster) ?? [];
  return list.some((member) => member.name === name && !member.learner) && hasQuorum(world, list);
}

function memberAt(world, { cluster, peerUrl, memberId }) {
  return world.etcd.get(cluster).find(({ id, peerUrls }) => peerUrls.includes(peerUrl) && id === (memberId ?? id));
}

/** Agents watch their member all the time, and drop a step once they have seen it done. */
export function dropDoneSteps(world) {
  for (const [cluster, list] of world.etcd) {
    const alive = list.filter(({ name, learner }) => !learner && !world.dead.has(name));
    if (alive[0] && !alive.some(({ id }) => id === world.leaders.get(cluster))) world.leaders.set(cluster, alive[0].id);
  }
  for (const agent of world.agents.values()) {
    agent.pending = agent.pending?.filter((step) => {
      const member = memberAt(world, step);
      if (step.action === 'add-learner') return !member;
      if (step.action === 'promote') return member?.learner !== false;
      return step.action === 'remove' ? member : member && member.id === world.leaders.get(step.cluster);
    });
  }
}

export function changeMembers(world, by, step) {
  const { cluster, action, machine, peerUrl, memberId } = step;
  const list = world.etcd.get(cluster);
  const member = memberAt(world, step);
  if (action === 'promote' && member?.name && !world.dead.has(member.name)) member.learner = false;
  if (action === 'move-leader') world.leaders.set(cluster, list.find(({ name }) => name === by).id);
  if (action === 'remove' && memberId) {
    if (member.name && member.name !== machine) throw new Error(`${member.name} was removed for ${machine}`);
    // etcd's own check, which covers a death that no report has told of yet.
    const rest = list.filter((other) => other !== member);
    if (hasQuorum(world, rest)) world.etcd.set(cluster, rest);
  }
  if (action !== 'add-learner' || list.some(({ name, learner }) => !learner && world.dead.has(name))) return;
  if (list.some(({ learner }) => learner)) throw new Error(`${machine} would be a second learner`);
  if (!world.agents.get(machine)?.staged) throw new Error(`${machine} was added before it was staged`);
  list.push({ id: `${cluster}-${machine}`, name: '', peerUrls: [peerUrl], learner: true });
}
