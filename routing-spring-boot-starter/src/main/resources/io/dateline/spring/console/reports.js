// What a job's report says. A job that merely ended is never shown as a success: only its report can say that.
import {chip, grid, h} from './dom.js';
import {count, number, rowTime, words} from './format.js';
import {opener} from './operations.js';

/** @import {Found, Job, MigrateReport, PreflightReport, RetirementReport, SyncReport, Tone} from './types.js' */
/** @typedef {{tone: Tone, label: string, body: unknown[], remedies: Node[]}} Outcome */

const WORST_FIRST = ['bad', 'warn', 'idle', 'good'];

/**
 * @param {Job} job
 * @param {any} report one, or one for each table; missing until it has been fetched
 * @param {string} path what a remedy applies to
 * @returns {Outcome}
 */
export function outcomeOf(job, report, path) {
  if (job.state === 'FAILED') return outcome('bad', 'failed', [problems([job.activity])]);
  if (!report || typeof report.error === 'string')
    return outcome('idle', 'ended', [report && problems([report.error])]);
  const isByTable = Object.values(report).every(value => value?.constructor === Object);
  /** @type {[string, any][]} */
  const reports = isByTable ? Object.entries(report) : [[job.table, report]];
  const outcomes = reports
    .map(([table, own]) => ({table, ...ofOne(job, own, path)}))
    .sort((a, b) => WORST_FIRST.indexOf(a.tone) - WORST_FIRST.indexOf(b.tone));
  const [worst] = outcomes;
  const warnings = [...new Set(reports.flatMap(([, own]) => own.warnings ?? []))];
  const body = [
    warnings.map(warning => h('p.alert.warn', warning)),
    outcomes.length === 1
      ? worst.body
      : h(
          'div.scrolls',
          outcomes.map(({table, tone, label, body}) =>
            h('div.part', h('p', h('b', table), ' ', chip(tone, label)), body),
          ),
        ),
  ];
  if (job.state === 'STOPPED') return outcome('warn', 'stopped', body);
  const isWarned = warnings.length > 0 && worst.tone === 'good';
  return outcome(
    isWarned ? 'warn' : worst.tone,
    isWarned ? `${worst.label}, with a warning` : worst.label,
    body,
    worst.remedies,
  );
}

/**
 * @param {Job} job
 * @param {any} report
 * @param {string} path
 * @returns {Outcome}
 */
function ofOne(job, report, path) {
  switch (job.kind) {
    case 'PREFLIGHT':
      return ofPreflight(report);
    case 'MIGRATE':
      return ofMigration(report);
    case 'RETIREMENT':
    case 'RETIRE':
      return ofRetirement(report, path);
    case 'FOLLOW':
      return outcome('idle', 'ended', [report.lastPass && differences(report.lastPass)]);
    default:
      return ofPass(job, report, path);
  }
}

/**
 * @param {Job} job
 * @param {SyncReport} report
 * @param {string} path
 */
function ofPass({kind, scope}, report, path) {
  // A job's scope is known only in words, so any but the whole table has to be named again.
  const repair = opener('repair', path, {values: {who: scope === 'all accounts' ? 'all' : 'accounts'}});
  const body = [problems(report.problems), differences(report)];
  const label = words(report.verdict);
  if (report.verdict === 'DIFFERENT') return outcome('bad', label, body, kind === 'VERIFY' ? [repair] : []);
  if (report.verdict === 'INCOMPLETE') return outcome('bad', label, body);
  if (report.problems.length > 0) return outcome('warn', `${label}, but opens no gate`, body);
  return outcome('good', label, [
    kind === 'REVERSE' && h('p', 'The rows that were synced can now be rolled back further.'),
  ]);
}

/** @param {MigrateReport} report */
function ofMigration({complete, passes, stoppedBecause}) {
  const last = passes.at(-1);
  if (!complete)
    return outcome('bad', 'stopped short', [problems([stoppedBecause ?? '']), last && differences(last.report)]);
  return last
    ? outcome('good', 'complete', [])
    : outcome('idle', 'nothing to copy', [h('p', 'The rows had passed the gate already.')]);
}

/**
 * @param {RetirementReport} report
 * @param {string} path
 */
function ofRetirement({problems: found, servedFromLegacy, retired}, path) {
  if (found.length === 0) return outcome('good', retired ? 'retired' : 'can be retired', []);
  const earlier = opener('migrate', path, {label: 'Migrate from the beginning', values: {cutover: 'beginning'}});
  return outcome(
    'bad',
    'cannot be retired',
    [problems(found), keys(servedFromLegacy, 'served by legacy')],
    servedFromLegacy.rows > 0 ? [earlier] : [],
  );
}

/** @param {PreflightReport} report */
function ofPreflight(report) {
  const {rows, bytes, oldestRow, newestRow, beforeCutover, widest, trial} = report;
  const facts = [
    `Found ${count(rows, 'row')} (${size(bytes)}).`,
    oldestRow && newestRow && `The oldest is of ${rowTime(oldestRow)}, and the newest of ${rowTime(newestRow)}.`,
    beforeCutover > 0 && `Before the cutover: ${count(beforeCutover, 'row')}, which would stay in legacy.`,
    `Tables to create: ${report.tablesToCreate}. Suggested buckets: ${report.suggestedBuckets}.`,
  ];
  const notes = [
    ...report.schemaDifferences,
    ...trial.notTried.map(untried => `Not tried: ${untried}`),
    `The target accepted: ${trial.accepted.join(', ') || 'nothing'}.`,
  ];
  const body = [
    problems(report.problems),
    h('p', facts.filter(Boolean).join(' ')),
    keys(report.tooLarge, 'too large for the target'),
    keys(report.blocked, 'not copyable'),
    keys(report.outsideTables, 'outside the period tables'),
    h(
      'details',
      h('summary', 'Schema, statements and the widest partitions'),
      notes.map(note => h('p', note)),
      widest.length > 0 &&
        grid(
          ['Partition', 'Rows', 'Size'],
          widest.map(each => [h('code', each.key), number(each.rows), size(each.bytes)]),
        ),
    ),
  ];
  return report.problems.length > 0
    ? outcome('bad', count(report.problems.length, 'problem'), body)
    : outcome('good', 'no problems', body);
}

/** @param {SyncReport} report */
const differences = ({differences, counts}) =>
  differences.length > 0 &&
  h(
    'details',
    h('summary', count(counts.unresolved, 'row differs', 'rows differ')),
    h(
      'div.scrolls',
      grid(
        ['Copy has', 'Key', 'Columns'],
        differences.map(({kind, key, columns, detail}) => [
          words(kind),
          h('code', key),
          [columns.join(', '), detail && ` ${detail}`],
        ]),
      ),
    ),
  );

/**
 * @param {Found} found
 * @param {string} trait
 */
const keys = ({rows, examples}, trait) =>
  rows > 0 &&
  h(
    'details',
    h('summary', `${count(rows, 'row is', 'rows are')} ${trait}`),
    h(
      'div.scrolls',
      examples.map(key => h('p', h('code', key))),
    ),
  );

/** @param {string[]} reasons */
const problems = reasons => reasons.map(reason => h('p.problem', reason));

/** @param {number} bytes */
function size(bytes) {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 4);
  return `${Number((bytes / 1000 ** power).toFixed(1))} ${['bytes', 'kB', 'MB', 'GB', 'TB'][power]}`;
}

/** @type {(tone: Tone, label: string, body: unknown[], remedies?: Node[]) => Outcome} */
const outcome = (tone, label, body, remedies = []) => ({tone, label, body, remedies});
