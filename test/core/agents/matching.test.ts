import { expect, test } from 'vitest';
import { thisProcess } from '../../../src/base/processes.js';
import { matchSession } from '../../../src/core/agents/matching.js';
import { hookSession, serverSession } from '../../../src/core/agents/session.js';

const agent = (fields) => ({
  client: 'c',
  shared: 0,
  directory: '/other',
  host: 'other host',
  sessionId: 'other id',
  server: null,
  state: 'idle',
  leftAt: null,
  ...fields,
});
const given = { client: 'c', directory: '/shop', host: 'host', id: 'id' };
const server = (more = {}) => serverSession({ ...given, server: 'server', ...more });
const hook = (more = {}) => hookSession({ ...given, start: undefined, ...more });
const [HOST, ID, HERE, AWAY] = [{ host: 'host' }, { sessionId: 'id' }, { directory: '/shop' }, { leftAt: 1 }];

const SERVER_RULES = [
  ['same server', { server: 'server', state: null }],
  ['same id and client process', { ...ID, ...HOST }],
  ['same id', { ...ID, ...AWAY }],
  ['same client process and directory', { ...HOST, ...HERE }],
  ['same client process', HOST],
  ['linked by directory', HERE],
  ['server restarted', { ...HOST, ...HERE, ...AWAY }],
];
const HOOK_RULES = [
  ['same id and client process', { ...ID, ...HOST }],
  ['same id', ID],
  ['server came first', { ...HOST, ...HERE, sessionId: null }],
  ['same client process', HOST],
  ['linked by directory', HERE],
  ['resumed', { ...ID, ...AWAY }],
];

const ranked = (via, session, rules) => rules.map(([rule], index) => [via, rule, session, rules.slice(index)]);

test.for([
  ...ranked('server', server({ link: 'directory' }), SERVER_RULES),
  ...ranked('hook', hook({ link: 'directory' }), HOOK_RULES),
])('for a %s, "%s" comes before all later rules', ([, rule, session, rules]) => {
  const agents = rules.map(([, fields]) => agent(fields));
  expect(matchSession(agents.toReversed(), session)).toEqual({ agent: agents[0], rule });
});

test.for([
  ['an agent of another client', hook(), { ...ID, ...HOST, client: 'other' }],
  ['a second server of a client without hooks', server(), { ...HOST, ...HERE, state: null }],
  ['an agent whose server still runs', server(), { ...HOST, ...ID, server: thisProcess() }],
  ['the same conversation in a second terminal', hook({ start: 'other' }), ID],
  ['a new launch under a reused client process', hook({ start: 'launch' }), HOST],
  ['the same directory, where that is no link', hook(), HERE],
  [
    'another session of a shared server',
    server({ link: 'session' }),
    { ...HOST, ...HERE, shared: 1, server: 'server' },
  ],
])('%s is no match', ([, session, fields]) => {
  expect(matchSession([agent(fields)], session)).toBeUndefined();
});

test('a session that shares its processes is found by its id, also when away', () => {
  expect(matchSession([agent({ ...ID, ...AWAY, shared: 1 })], hook({ link: 'session' }))?.rule).toBe('same id');
});

const behindShell = (more = {}) => hook({ host: null, ...more });
const SERVED = { ...HERE, server: thisProcess() };

test.for([
  ['same id', behindShell({ start: 'other' }), ID],
  ['server came first', behindShell({ start: 'launch' }), { ...HERE, sessionId: null }],
  ['only agent in the directory', behindShell(), SERVED],
  ['hook behind a shell came first', server({ id: undefined }), { ...HERE, host: null }],
])('where hooks do not know their client process, "%s" links them', ([rule, session, fields]) => {
  expect(matchSession([agent({}), agent(fields)], session)?.rule).toBe(rule);
});

test.for([
  ['a new session beside a running one', behindShell({ start: 'launch' }), [SERVED]],
  ['a resumed session beside a running one', behindShell({ start: 'other' }), [SERVED]],
  ['a new id that could be either of two agents', behindShell(), [SERVED, SERVED]],
  ['a server in another directory', behindShell({ start: 'launch' }), [{ sessionId: null }]],
  ['a second server', server({ id: undefined }), [{ ...SERVED, host: null }]],
])('where hooks do not know their client process, %s is no match', ([, session, agents]) => {
  expect(matchSession(agents.map(agent), session)).toBeUndefined();
});
