/* The panel on one resource: its facts, and why it is loaded. */
/* global byId, element, link, chainsTo, formatBytes, formatCount, formatTime, labelOf */
/* exported showDetail */
"use strict";

const MOST_LISTED = 50;
const END_LINKS = 6;

function linkTo(model, resource) {
    return resource ? link(resource.label, () => showDetail(model, resource)) : "(gone)";
}

/* Gives nothing if there are no items. `describe` gives the contents of an item's line. */
function listOf(title, items, describe) {
    const lines = items.slice(0, MOST_LISTED).map(item => element("li", "", ...describe(item)));
    if (items.length > MOST_LISTED)
        lines.push(element("li", "hint", "and more"));
    return items.length ? [element("h3", "", title), element("ul", "", ...lines)] : [];
}

function describeChain(model, {root, path}) {
    const links = part => part.flatMap(resource => [" → ", linkTo(model, resource)]);
    const hidden = path.length - 2 * END_LINKS;
    if (hidden <= 0)
        return [root, ...links(path)];
    return [root, ...links(path.slice(0, END_LINKS)), ` → (${formatCount(hidden)} more)`, ...links(path.slice(-END_LINKS))];
}

function describeLevel({detail, wanted_detail: wanted, detail_levels: count}) {
    return count && `${detail} of 0 to ${count - 1}${wanted === detail ? "" : `; ${wanted} is wanted`}`;
}

function factsOf(resource) {
    const flags = ["unique", "adopted", "unused"].filter(flag => resource[flag]);
    const facts = [
        ["Type", resource.type],
        ["State", [resource.state, ...flags].join(", ")],
        ["Size", formatBytes(resource.bytes)],
        ...resource.charges.map(({pool, bytes}) => [`In “${pool}”`, formatBytes(bytes)]),
        ["Level of detail", describeLevel(resource)],
        ["Load time", formatTime(resource.load_us)],
        ["Mount", resource.mount],
        ["Mimetype", resource.mimetype],
        ["Subsystem", resource.subsystem],
    ];
    const known = facts.filter(([, value]) => value);
    return element("dl", "", ...known.flatMap(([name, value]) => [element("dt", "", name), element("dd", "", value)]));
}

/* `item` is a resource, or an event about one. */
function showDetail(model, item) {
    const resource = model.byHandle.get(item.handle);
    const panel = byId("detail");
    panel.replaceChildren(element("h2", "", labelOf(item)));
    panel.scrollTop = 0;
    panel.scrollIntoView({block: "nearest"});
    if (!resource) {
        panel.append(element("p", "empty", "It is not in the snapshot."));
        return;
    }
    const describeHold = ({kind, handle}) => [linkTo(model, model.byHandle.get(handle)), kind === "hard" ? "" : ` (${kind})`];
    const describeSite = ({file, line, taken, released}) => [`${file}:${line} took ${taken}, released ${released}`];
    panel.append(
        factsOf(resource),
        resource.message ? element("p", "bad", resource.message) : "",
        ...listOf("Why it is loaded", chainsTo(model, resource, MOST_LISTED + 1), chain => describeChain(model, chain)),
        ...listOf("References by line", resource.sites || [], describeSite),
        ...listOf("Needed by", resource.holders.filter(hold => hold.handle), describeHold),
        ...listOf("Needs", resource.dependencies || [], describeHold));
}
