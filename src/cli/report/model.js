/* Turning a snapshot and a trace into what the page shows. Each pass is linear, and none recurses. */
/* global fileOf, labelOf, plural */
/* exported STEPS, buildModel, chainsTo */
"use strict";

const STEPS = ["open", "read", "decode", "finalize"];

function entryOf(map, key, make) {
    if (!map.has(key))
        map.set(key, make());
    return map.get(key);
}

function threadOf(trace, id) {
    return entryOf(trace.threads, id, () => ({name: `thread ${id}`, spans: [], waits: []}));
}

/* The time of each step of the load that is under way for a handle. */
function stepsOf(trace, handle) {
    return entryOf(trace.underWay, handle, () => ({open: 0, read: 0, decode: 0, finalize: 0, queue: 0}));
}

/* An event's name is its kind, a space, and its resource's name. */
function subjectOf(event) {
    return Object.assign(event.args, {name: event.name.slice(event.cat.length + 1), start: event.ts});
}

function readSpan(trace, event) {
    const span = Object.assign(subjectOf(event), {kind: event.cat, time: event.dur});
    const {spans, waits} = threadOf(trace, event.tid);
    if (span.kind === "wait") {
        waits.push(span);
        return;
    }
    /* Spans come in the order that they end, so the reads of a decode's side files are just before it. */
    let own = span.time;
    for (let i = spans.length - 1; span.kind === "decode" && i >= 0 && spans[i].start >= span.start; i--) {
        spans[i].nested = true;
        own -= spans[i].time;
    }
    stepsOf(trace, span.handle)[span.kind] += Math.max(own, 0);
    spans.push(span);
}

function readOutcome(trace, event) {
    const load = Object.assign(subjectOf(event), {steps: stepsOf(trace, event.args.handle)});
    trace.underWay.delete(load.handle);
    trace.loads.push(load);
    const history = event.cat === "load" && trace.evicted.get(`${load.type} ${load.key}`);
    if (history && history.isOut) {
        Object.assign(history, {isOut: false, handle: load.handle});
        history.times++;
        history.cost += load.load_us;
    }
}

function readEviction(trace, event) {
    const eviction = Object.assign({bytes: 0}, subjectOf(event));
    trace.evictions.push(eviction);
    if (!eviction.key)
        return;
    const fresh = () => Object.assign({times: 0, cost: 0}, eviction);
    Object.assign(entryOf(trace.evicted, `${eviction.type} ${eviction.key}`, fresh), {isOut: true, reason: eviction.reason});
}

function readTrace({traceEvents, otherData}) {
    const trace = {
        duration: Math.max(otherData.duration_us, 1), dropped: otherData.dropped, first: Infinity,
        threads: new Map(), memory: new Map(), underWay: new Map(), evicted: new Map(),
        loads: [], evictions: [], queued: [],
    };
    for (const event of traceEvents) {
        if (event.ph === "X") {
            readSpan(trace, event);
        } else if (event.ph === "i") {
            (event.cat === "evict" ? readEviction : readOutcome)(trace, event);
        } else if (event.ph === "C") {
            entryOf(trace.memory, event.name, () => []).push(Object.assign(event.args, {start: event.ts}));
        } else if (event.ph === "b") {
            trace.queued.push({start: event.ts, time: 0, handle: event.args.handle});
        } else if (event.ph === "e") {
            const stay = trace.queued[trace.queued.length - 1];
            stay.time = event.ts - stay.start;
            stepsOf(trace, stay.handle).queue += stay.time;
        } else if (event.name === "thread_name") {
            threadOf(trace, event.tid).name = event.args.name;
        }
        if (event.ph === "i" || event.ph === "C")
            trace.first = Math.min(trace.first, event.ts);
    }
    trace.first = trace.dropped && trace.first < trace.duration ? trace.first : 0;
    return trace;
}

function stateOf({status, cached}) {
    if (status === "RM_OK")
        return cached ? "cached" : "ready";
    return status === "RM_PENDING" ? "loading" : "failed";
}

function holderText(model, hold, nameOf = labelOf) {
    if (hold.kind === "group")
        return `group “${hold.group}” of bank “${hold.bank}”`;
    if (!hold.handle)
        return `old ${hold.type} data`;
    return model.byHandle.has(hold.handle) ? nameOf(model.byHandle.get(hold.handle)) : "(gone)";
}

function callerText({references}) {
    return `the caller (${plural(references, "reference")})`;
}

function describeHolders(model, resource) {
    const own = resource.references ? [callerText(resource)] : resource.cached ? ["the cache"] : [];
    const holders = own.concat(resource.holders.map(hold => holderText(model, hold)));
    const first = own.concat(resource.holders.slice(0, 2).map(hold => holderText(model, hold, fileOf)));
    resource.heldBy = first.join(", ") + (holders.length > first.length ? ` and ${holders.length - first.length} more` : "");
    const pools = resource.charges.map(charge => charge.pool);
    resource.words = [resource.label, resource.type, resource.state, resource.mount].concat(holders, pools).join("\n").toLowerCase();
}

/* Either may be null. */
function buildModel(snapshot, traceFile) {
    const resources = snapshot ? snapshot.resources : [];
    const pools = (snapshot && snapshot.pools) || [];
    const trace = traceFile && readTrace(traceFile);
    const model = {totals: snapshot && snapshot.totals, pools, trace, resources, byHandle: new Map()};
    for (const resource of resources) {
        resource.label = labelOf(resource);
        resource.state = stateOf(resource);
        resource.holders = resource.holders || [];
        resource.charges = resource.charges || [];
        resource.pooled = resource.charges.reduce((sum, charge) => sum + charge.bytes, 0);
        model.byHandle.set(resource.handle, resource);
    }
    for (const resource of resources)
        describeHolders(model, resource);

    model.loads = trace ? trace.loads : resources.filter(resource => resource.load_us);
    const mainThreads = trace ? [...trace.threads.values()].filter(thread => thread.name.startsWith("main")) : [];
    model.blocking = mainThreads.flatMap(thread => thread.waits);
    model.again = trace ? [...trace.evicted.values()].filter(history => history.times) : [];
    /* If the snapshot is older than the trace, it still lists some resources that the trace evicts. */
    const evictions = trace ? trace.evictions : [];
    const gone = new Set(evictions.map(eviction => eviction.handle));
    model.unused = resources.filter(resource => !gone.has(resource.handle)).concat(evictions).filter(item => item.unused);
    return model;
}

/* The shortest chain from each of the nearest roots, as {root, path}, with the holders first. */
function chainsTo(model, resource, most) {
    const towards = new Map([[resource, null]]);
    const chains = [];
    for (const holder of towards.keys()) {
        const roots = holder.references ? [callerText(holder)] : holder.cached ? ["the cache"] : [];
        for (const hold of holder.holders) {
            const next = model.byHandle.get(hold.handle);
            if (!hold.handle)
                roots.push(holderText(model, hold));
            else if (next && !towards.has(next))
                towards.set(next, holder);
        }
        for (const root of roots.slice(0, most - chains.length)) {
            const path = [];
            for (let step = holder; step; step = towards.get(step))
                path.push(step);
            chains.push({root, path});
        }
        if (chains.length === most)
            break;
    }
    return chains;
}
