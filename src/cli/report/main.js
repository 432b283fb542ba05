/* Reading the data, and putting the page together. */
/* global MemoryChart, STEPS, Table, TimeAxis, Timeline, Treemap, buildModel, byId, element, formatBytes, formatCount,
          formatTime, pathOf, plural, showDetail */
"use strict";

const FORMAT_VERSION = 1;

function takeData(kind, versionOf) {
    const node = byId(`${kind}-data`);
    if (!node)
        return null;
    node.remove();
    const data = JSON.parse(node.textContent);
    if (versionOf(data) !== FORMAT_VERSION)
        throw new Error(`the ${kind} has format version ${versionOf(data)}, not ${FORMAT_VERSION}; use a newer resmgr`);
    return data;
}

function total(items, field) {
    return items.reduce((sum, item) => sum + (item[field] || 0), 0);
}

function showFigures({totals, pools, trace, resources, loads, blocking, unused, again}) {
    const add = (title, value, note, isBad) => byId("figures").append(
        element("div", "", element("dt", "", title), element("dd", isBad ? "bad" : "", value), element("dd", "", note)));
    const addMemory = (title, {bytes, peak_bytes: peak, budget}) => add(
        budget ? `${title} (budget ${formatBytes(budget)})` : title, formatBytes(bytes), `${formatBytes(peak)} at the peak`,
        budget && bytes > budget);
    if (totals) {
        add("Resources", formatCount(resources.length), `${formatCount(totals.referenced)} in use, ${formatCount(totals.failed)} failed`);
        addMemory("Memory", totals);
    }
    for (const pool of pools)
        addMemory(`Pool “${pool.name}”`, pool);
    if (trace) {
        add("Loads", formatCount(loads.length), `in ${formatTime(trace.duration - trace.first)}`);
        add("Main thread blocked", formatTime(total(blocking, "time")), plural(blocking.length, "wait"));
        add("Never used", formatBytes(total(unused, "bytes")), plural(unused.length, "resource"));
        add("Loaded again", formatCount(total(again, "times")), `after ${plural(trace.evictions.length, "eviction")}`);
    }
}

function swatch(name) {
    const node = element("i");
    node.style.background = `var(--${name})`;
    return node;
}

function showLegend(id, entries) {
    byId(id).append(...entries.map(([text, name]) => element("span", "", swatch(name || text), text)));
}

/* Returns the time axis, whose draw() draws both charts. */
function makeCharts(trace) {
    const axis = new TimeAxis(trace.first, trace.duration);
    const memory = new MemoryChart(byId("memory"), axis, trace);
    axis.add(new Timeline(byId("timeline"), axis, trace));
    axis.add(memory);
    showLegend("steps", [...STEPS.map(step => [step]), ["blocked", "wait"]]);
    showLegend("levels", [["loaded", "decode"], ["budget", "wait"], ["eviction", "finalize"]]);
    byId("zoom-in").addEventListener("click", () => axis.zoom(0.5));
    byId("zoom-out").addEventListener("click", () => axis.zoom(2));
    byId("zoom-reset").addEventListener("click", () => axis.view(0, Infinity));

    const menu = byId("memory-of");
    for (const counter of [...trace.memory.keys()].sort())
        menu.append(new Option(counter.slice("memory of ".length) || "All types", counter));
    menu.addEventListener("change", () => {
        memory.choose(menu.value);
        axis.draw();
    });
    return axis;
}

function stepsBar({steps}) {
    const bar = element("div", "bar");
    for (const step of steps ? STEPS : []) {
        bar.append(swatch(step));
        bar.lastChild.style.flex = steps[step];
    }
    bar.title = steps ? [...STEPS, "queue"].map(step => `${step}: ${formatTime(steps[step])}`).join("\n") : "";
    return bar;
}

function textColumn(title, field, width) {
    return {title, width, value: row => row[field] || ""};
}

function numberColumn(title, field, format, width = "84px") {
    return {title, width, number: true, value: row => row[field] || 0, show: row => format(row[field] || 0)};
}

const NAME = {title: "Name", value: row => row.name, show: pathOf};
const TYPE = textColumn("Type", "type", "76px");
const SIZE = numberColumn("Size", "bytes", formatBytes);

function showFindings(model, choose) {
    const show = (id, rows, columns, empty) => new Table(byId(id), {
        columns: [NAME, TYPE, ...columns], sortBy: columns.length + 1, pageSize: 8, choose,
        empty: model.trace ? empty : "This needs a trace.",
    }).show(rows);
    const steps = {title: "Steps", width: "90px", value: row => (row.steps ? row.steps.decode : 0), show: stepsBar};
    const state = {title: "State", width: "76px", value: row => row.state || "evicted"};
    const others = numberColumn("With", "pending", count => (count > 1 ? `${formatCount(count - 1)} more` : ""));
    show("slowest", model.loads, [...(model.trace ? [steps] : []), numberColumn("Time", "load_us", formatTime)], "Nothing was loaded.");
    show("blocking", model.blocking, [others, numberColumn("At", "start", formatTime), numberColumn("Blocked", "time", formatTime)],
         "The main thread never waited for a load.");
    show("unused", model.unused, [state, SIZE], "All that was loaded was used.");
    show("again", model.again, [textColumn("Reason", "reason", "80px"), numberColumn("Times", "times", formatCount, "60px"),
                                numberColumn("Cost", "cost", formatTime)], "Nothing was loaded twice.");
}

function showResources({resources, pools}, choose) {
    const state = Object.assign(textColumn("State", "state", "68px"), {
        show: row => element("span", row.state === "failed" ? "bad" : "", row.state),
    });
    const pooled = pools.length ? [numberColumn("In pools", "pooled", formatBytes)] : [];
    const columns = [NAME, TYPE, state, SIZE, ...pooled, numberColumn("Load", "load_us", formatTime),
                     textColumn("Held by", "heldBy", "28%")];
    const table = new Table(byId("resources"), {columns, sortBy: 3, pageSize: 20, empty: "No resource matches.", choose});
    const search = () => {
        const words = byId("search").value.toLowerCase().replace(/\\(?!x[0-9a-f]{2})/g, "/").split(/\s+/);
        table.show(resources.filter(resource => words.every(word => resource.words.includes(word))));
    };
    byId("search").addEventListener("input", search);
    search();
}

function noticeOf({totals, trace}) {
    if (trace && trace.dropped)
        return `The trace's buffer was full, and dropped its oldest ${plural(trace.dropped, "event")}. ` +
               "Give rm_trace_start more bytes to keep them.";
    return totals ? "" : "This report has no snapshot, and so no treemap and no table of resources. Save one with rm_snapshot_save.";
}

function showReport() {
    const model = buildModel(takeData("snapshot", data => data.resmgr_snapshot),
                             takeData("trace", data => data.otherData.resmgr_trace));
    const choose = item => model.totals && showDetail(model, item);
    document.querySelector("main").hidden = false;
    document.querySelectorAll(model.trace ? ".no-trace" : ".needs-trace").forEach(node => node.remove());
    byId("space").hidden = byId("all").hidden = !model.totals;
    byId("notice").textContent = noticeOf(model);
    byId("notice").hidden = !noticeOf(model);
    showFigures(model);
    showFindings(model, choose);
    showResources(model, choose);

    const pictures = [new Treemap(model.resources, choose), ...(model.trace ? [makeCharts(model.trace)] : [])];
    const draw = () => pictures.forEach(picture => picture.draw());
    addEventListener("resize", draw);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
    draw();
}

addEventListener("DOMContentLoaded", () => {
    try {
        showReport();
    } catch (error) {
        byId("notice").hidden = false;
        byId("notice").textContent = `The data can't be shown: ${error.message}`;
        throw error;
    }
});
