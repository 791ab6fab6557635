import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { test } from 'node:test';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { cli, fixture, scratch, writeLog } from './support.js';

const log = fixture('planted/skewed_join.zstd');
const fixed = fixture('planted/skewed_join-fixed.zstd');
const APP = 'app-20270102072645-0000';

async function connect(t, ...args) {
  const client = new Client({ name: 'test', version: '1' });
  const env = { ...process.env, no_proxy: '127.0.0.1', STAGELIGHT_SERVER: '' };
  await client.connect(new StdioClientTransport({ command: cli, args: ['mcp', ...args], env }));
  t.after(() => client.close());

  const send = async (name, given, isError) => {
    const result = await client.callTool({ name, arguments: given });
    assert.equal(result.isError, isError, result.content[0].text);
    return result.content[0].text;
  };
  return {
    client,
    call: async (name, given) => JSON.parse(await send(name, given, false)),
    refusal: (name, given) => send(name, given, true),
  };
}

// A History Server with one application, which counts its downloads.
async function serveHistory(t, redirectTo) {
  const seen = { requests: 0, downloads: 0 };
  const application = { id: APP, name: 'served', attempts: [{ completed: true }] };
  const server = http.createServer((request, response) => {
    const { pathname } = new URL(request.url, 'http://127.0.0.1');
    seen.requests++;
    if (redirectTo) {
      response.writeHead(302, { location: redirectTo + request.url }).end();
    } else if (pathname.endsWith('/logs')) {
      seen.downloads++;
      response.end(fs.readFileSync(fixture(`formats/eventLogs-${APP}.zip`)));
    } else {
      response.setHeader('content-type', 'application/json');
      response.end(JSON.stringify(pathname.endsWith(APP) ? application : [application]));
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close());
  return { url: `http://127.0.0.1:${server.address().port}`, seen };
}

test('the official client lists and calls every tool', async (t) => {
  const { client, call } = await connect(t, '--library', scratch('runs.sqlite'));
  const stored = (await call('summarize_run', { log: fixture('runs/spilling_sort.zstd') })).app;
  const cases = {
    list_runs: [{ location: fixture('runs'), limit: 2 }, (a) => a.runs.length === 2 && a.total > 2],
    summarize_run: [{ log }, (a) => a.counts.taskAttempts === 14],
    diagnose_run: [{ log }, (a) => a.findings[0].type === 'skew' && a.findings[0].savingMs > 0],
    list_errors: [{ log }, (a) => a.outcome === 'succeeded' && a.errors.length === 0],
    advise_run: [{ log: fixture('planted/missed_broadcast.zstd'), price: 0.05 },
      (a) => a.settings[0].to === '10m' && a.predicted.cost < a.costs.cost],
    get_finding: [{ log, rank: 1 }, (a) => a.stages[0].id === 6 && a.task.durationMs === 16909],
    list_stages: [{ log }, (a) => a.total === 5 && a.stages[0].id === 6],
    list_queries: [{ log }, (a) => a.queries[0].durationMs === 31486],
    get_stage_tasks: [{ log, stage_id: 6, sort_by: 'readBytes' },
      (a) => a.tasks[0].durationMs === 16909 && a.quantiles.durationMs[2] === 2083],
    get_query_plan: [{ log, query_id: 0 },
      (a) => a.operators.some(({ title }) => title.startsWith('SortMergeJoin'))],
    compare_runs: [{ baseline: log, candidate: fixed },
      (a) => a.verdict === 'faster' && a.findings.resolved[0].type === 'skew'],
    check_budgets: [{ log, max_skew: 5, max_duration: '1h' },
      (a) => a.status === 'fail' && a.budgets[0].status === 'pass'],
    scan_runs: [{ location: fixture('runs') }, (a) => a.read === 6 && a.unreadable === 0],
    list_series: [{ sort_by: 'recoverable' },
      (a) => a.allSeries.runs === 6 && a.series[0].recoverableMs >= a.series[1].recoverableMs],
    list_series_runs: [{ name: stored.id }, (a) => a.runs.some(({ appId }) => appId === stored.id)],
    compare_stored_runs: [{ baseline: stored.id, candidate: stored.id },
      (a) => a.verdict === 'same' && a.stages.length > 0],
  };

  const { tools } = await client.listTools();
  assert.deepEqual(tools.map(({ name }) => name).sort(), Object.keys(cases).sort());
  for (const [name, [given, holds]] of Object.entries(cases)) {
    const answer = await call(name, given);
    const text = JSON.stringify(answer);
    assert.ok(holds(answer), `${name}: ${text}`);
    assert.ok(text.length < 8000, `${name} is not compact`);
  }
  await client.ping();
});

test('pages cover every task once, in order', async (t) => {
  const { call } = await connect(t);
  const tasks = [];
  for (let offset = 0; offset !== null;) {
    const page = await call('get_stage_tasks', { log, stage_id: 6, limit: 3, offset });
    tasks.push(...page.tasks);
    offset = page.nextOffset;
  }
  assert.equal(new Set(tasks.map(({ id }) => id)).size, 7);
  assert.deepEqual(tasks, [...tasks].sort((a, b) => b.durationMs - a.durationMs));
  assert.deepEqual((await call('list_stages', { log, offset: 2 ** 40 })).stages, []);
});

test('mistakes come back as errors that an agent can read', async (t) => {
  const { client, refusal } = await connect(t);
  assert.match(await refusal('diagnose_run', {}), /"log" is required/);
  assert.match(await refusal('diagnose_run', { log, page: 2 }), /no argument "page"/);
  assert.match(await refusal('get_finding', { log, rank: 'one' }), /whole number/);
  assert.match(await refusal('get_finding', { log, rank: 99 }), /no finding/);
  assert.match(await refusal('get_stage_tasks', { log, stage_id: 4 }), /No such stage/);
  assert.match(await refusal('check_budgets', { log }), /at least one budget/);
  for (const path of ['-', scratch('absent'), '']) {
    assert.match(await refusal('summarize_run', { log: path }), /no such file/);
  }
  await assert.rejects(client.callTool({ name: 'absent' }), /Unknown tool/);
});

test('a changed file or folder is read again', async (t) => {
  const { call } = await connect(t);
  const ask = async (path) => (await call('summarize_run', { log: path })).app.durationMs;
  const askBoth = async () => [await ask(scratch('folder/log')), await ask(scratch('folder'))];
  fs.mkdirSync(scratch('folder'));
  fs.copyFileSync(log, scratch('folder/log'));
  assert.deepEqual(await askBoth(), [45841, 45841]);
  fs.copyFileSync(fixed, scratch('folder/log'));
  assert.deepEqual(await askBoth(), [37431, 37431]);
});

test('a run is fetched once, until the cache needs its room', async (t) => {
  for (const [size, downloads] of [['1g', 1], ['1k', 2]]) {
    const { url, seen } = await serveHistory(t);
    const { call } = await connect(t, '--server', url, '--cache-size', size);
    const [listed] = (await call('list_runs', { filter: 'SERVED' })).runs;
    for (const one of [listed.log, listed.log, log, listed.log]) {
      await call('summarize_run', { log: one });
    }
    assert.equal(seen.downloads, downloads);
  }
});

// A sanitizer's allocator keeps what is freed.
test('the server stays near its cache size', { skip: 'ASAN_OPTIONS' in process.env }, async (t) => {
  const { client, call } = await connect(t, '--cache-size', '40m');
  const residentMb = () =>
    /RssAnon:\s*(\d+)/.exec(fs.readFileSync(`/proc/${client.transport.pid}/status`))[1] / 1024;
  const first = writeLog('cached', { stages: 1500, tasks: 4, describe: (id) => `step ${id}` });

  await call('summarize_run', { log: first });
  const before = residentMb();
  for (let copy = 0; copy < 30; copy++) {
    fs.linkSync(first, `${first}-${copy}`);
    await call('summarize_run', { log: `${first}-${copy}` });
  }
  assert.ok(residentMb() < before + 50, `from ${before} to ${residentMb()} MB`);
});

test('a list is fetched once for all its pages', async (t) => {
  const { url, seen } = await serveHistory(t);
  const { call } = await connect(t, '--server', url);
  await call('list_runs', {});
  const afterFirstPage = seen.requests;
  assert.equal((await call('list_runs', { offset: 1 })).total, 1);
  assert.equal(seen.requests, afterFirstPage);
  await call('list_runs', {});
  assert.ok(seen.requests > afterFirstPage);
});

// The official client of this revision needs a newer Node.js than Debian 12 has.
test('revision 2026-07-28 needs no handshake', () => {
  const ask = (method, params = {}, version = '2026-07-28') => {
    const _meta = {
      'io.modelcontextprotocol/protocolVersion': version,
      'io.modelcontextprotocol/clientCapabilities': {},
    };
    const input = JSON.stringify({ jsonrpc: '2.0', id: 1, method, params: { ...params, _meta } });
    return JSON.parse(execFileSync(cli, ['mcp'], { input }));
  };
  const found = ask('server/discover').result;
  const listed = ask('tools/list').result;
  const called = ask('tools/call', { name: 'summarize_run', arguments: { log } }).result;
  assert.equal(found.supportedVersions[0], '2026-07-28');
  assert.deepEqual(found.capabilities, { tools: {} });
  for (const result of [found, listed, called]) {
    assert.equal(result.resultType, 'complete');
    assert.equal(result._meta['io.modelcontextprotocol/serverInfo'].name, 'stagelight');
  }
  for (const result of [found, listed]) assert.ok(result.ttlMs > 0 && result.cacheScope);
  assert.equal(called.isError, false);

  const { error } = ask('tools/list', {}, '2099-01-01');
  assert.equal(error.code, -32022);
  assert.deepEqual(error.data, { supported: found.supportedVersions, requested: '2099-01-01' });
});

test('a server that was not named is never contacted', async (t) => {
  const other = await serveHistory(t);
  const redirecting = await serveHistory(t, other.url);
  for (const args of [[], ['--server', redirecting.url]]) {
    const { refusal } = await connect(t, ...args);
    const link = `${other.url}/history/${APP}`;
    assert.match(await refusal('summarize_run', { log: link }), /not named/);
    assert.match(await refusal('list_runs', { location: other.url }), /not named/);
    await refusal('summarize_run', { log: `${redirecting.url}/history/${APP}` });
  }
  assert.ok(redirecting.seen.requests > 0);
  assert.equal(other.seen.requests, 0);
});

test('cancelling a call ends its download and frees the server for the next', async (t) => {
  const silent = http.createServer();
  await once(silent.listen(0, '127.0.0.1'), 'listening');
  t.after(() => silent.close());
  const url = `http://127.0.0.1:${silent.address().port}`;
  const { client, call } = await connect(t, '--server', url);
  const unasked = [];
  client.onerror = (error) => unasked.push(error);

  const withdrawal = new AbortController();
  const stuck = client.callTool(
    { name: 'summarize_run', arguments: { log: `${url}/history/${APP}` } },
    undefined, { signal: withdrawal.signal });
  const [request] = await once(silent, 'request');
  const closed = once(request.socket, 'close');
  withdrawal.abort();
  await assert.rejects(stuck);
  assert.equal((await call('summarize_run', { log })).app.durationMs, 45841);
  await closed;
  assert.deepEqual(unasked, []);
});
