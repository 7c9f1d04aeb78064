// The endpoint's answers, as far as the console reads them. No browser loads this file.

/** @typedef {'LEGACY' | 'DUAL_WRITE' | 'SHADOW_READ' | 'HANDOVER' | 'READ_TARGET' | 'TARGET'} Phase */
/** @typedef {'good' | 'busy' | 'warn' | 'bad' | 'idle'} Tone */
/** @typedef {{gate: string, reason: string}} Hold */
/** @typedef {{action: string, advice: string}} NextStep */
/** @typedef {{phase: Phase, from?: string, to?: string, movingTo?: Phase}} Stretch */
/** @typedef {{summary: string, paths: Phase[][], hold?: Hold, skipped: Hold[], warnings: string[]}} Plan */
/** @typedef {{copied: number, inserted: number, updated: number, deleted: number, unresolved: number}} Counts */
/** @typedef {{rows: number, examples: string[]}} Found */

/**
 * @typedef {object} Overview
 * @property {boolean} writable
 * @property {{store: string, need: string, problem?: string, limitation?: string}[]} stores
 * @property {Table[]} tables
 * @property {{path: string, keyspace: string, tables: string[], next: NextStep}[]} groups
 */

/** @typedef {{table: string, zone: string, dated: boolean, status?: Status, jobs: Job[], error?: string}} Table */

/**
 * What an operation applies to: one table, or those of a keyspace.
 * @typedef {object} Subject
 * @property {string} path its name in the endpoint's paths
 * @property {string} label
 * @property {Table[]} tables
 * @property {boolean} isGroup
 * @property {NextStep} [next]
 */

/**
 * @typedef {object} Status
 * @property {number} version
 * @property {boolean} settled
 * @property {boolean} fixed
 * @property {boolean} moving
 * @property {Hold} [hold]
 * @property {NextStep} next
 * @property {{timeline: Stretch[]}[]} routes
 * @property {{silent: boolean}[]} instances
 * @property {string[]} copyJobs
 * @property {{entries: number, parked: number}} journal
 * @property {{breakerOpen: boolean}} mirror
 * @property {{reads: Record<string, number>, mismatches: {at: string}[], legacy: any, target: any, lastFailure: any}} shadow
 */

/**
 * @typedef {object} Job
 * @property {string} id
 * @property {string} table
 * @property {string} kind
 * @property {string} scope
 * @property {string} state
 * @property {string} activity
 * @property {string} startedAt
 * @property {number} rows
 * @property {number} rowsPerSecond
 * @property {number} rateLimit
 * @property {{batch: number, batches: number, number: number, steps: number, name: string}} [step]
 * @property {string} [timeLeft]
 * @property {number} [percentDone]
 * @property {boolean} slowed
 * @property {Counts} counts
 * @property {string} [lag]
 */

/**
 * @typedef {object} SyncReport
 * @property {string} verdict
 * @property {Counts} counts
 * @property {{kind: string, key: string, columns: string[], detail?: string}[]} differences
 * @property {string[]} problems
 * @property {boolean} gateOpened
 */

/** @typedef {{complete: boolean, passes: {report: SyncReport}[], stoppedBecause?: string}} MigrateReport */
/** @typedef {{problems: string[], servedFromLegacy: Found, retired: boolean}} RetirementReport */

/**
 * @typedef {object} PreflightReport
 * @property {string[]} problems
 * @property {string[]} schemaDifferences
 * @property {number} tablesToCreate
 * @property {number} rows
 * @property {number} bytes
 * @property {string} [oldestRow]
 * @property {string} [newestRow]
 * @property {Found} tooLarge
 * @property {Found} outsideTables
 * @property {Found} blocked
 * @property {number} beforeCutover
 * @property {{key: string, rows: number, bytes: number}[]} widest
 * @property {number} suggestedBuckets
 * @property {{accepted: string[], notTried: string[]}} trial
 */

export {};
