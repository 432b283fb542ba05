/* The time axis that the two charts share: its zoom, its grid, and the pointer on it. */
/* global colour, showTip */
/* exported TimeAxis, GUTTER, AXIS_HEIGHT */
"use strict";

const GUTTER = 92;
const AXIS_HEIGHT = 20;
const SHORTEST_VIEW_US = 20;

class TimeAxis {
    constructor(first, last) {
        Object.assign(this, {first, last, from: first, to: last, width: 1, charts: []});
    }

    x(time) {
        return GUTTER + (time - this.from) / (this.to - this.from) * this.width;
    }

    time(x) {
        return this.from + (x - GUTTER) / this.width * (this.to - this.from);
    }

    view(from, length) {
        length = Math.min(length, this.last - this.first);
        this.from = Math.max(this.first, Math.min(from, this.last - length));
        this.to = this.from + length;
        this.draw();
    }

    zoom(factor, around = (this.from + this.to) / 2) {
        factor = Math.max(factor, SHORTEST_VIEW_US / (this.to - this.from));
        this.view(around - (around - this.from) * factor, (this.to - this.from) * factor);
    }

    /* A chart is {canvas, height, draw(context), tipAt(x, y)}. */
    add(chart) {
        const {canvas} = chart;
        this.charts.push(chart);
        canvas.style.height = `${chart.height + AXIS_HEIGHT}px`;
        canvas.addEventListener("pointerdown", event => canvas.setPointerCapture(event.pointerId));
        canvas.addEventListener("pointerleave", event => showTip(event, ""));
        canvas.addEventListener("pointermove", event => {
            if (event.buttons)
                this.view(this.time(GUTTER - event.movementX), this.to - this.from);
            showTip(event, !event.buttons && event.offsetX >= GUTTER && chart.tipAt(event.offsetX, event.offsetY));
        });
        canvas.addEventListener("dblclick", event => this.zoom(0.25, this.time(event.offsetX)));
        canvas.addEventListener("wheel", event => {
            if (!event.ctrlKey && !event.metaKey)
                return;
            event.preventDefault();
            this.zoom(event.deltaY < 0 ? 0.8 : 1.25, this.time(event.offsetX));
        }, {passive: false});
    }

    drawGrid(context, height) {
        const rough = (this.to - this.from) / this.width * 90;
        const power = 10 ** Math.floor(Math.log10(rough));
        const step = [1, 2, 5, 10].find(multiple => multiple * power >= rough) * power;
        const [scale, unit] = this.to >= 2e6 ? [1e6, "s"] : [1e3, "ms"];
        context.textAlign = "center";
        for (let time = Math.ceil(this.from / step) * step; time <= this.to; time += step) {
            context.fillStyle = colour("rule");
            context.fillRect(Math.round(this.x(time)), 0, 1, height + 4);
            context.fillStyle = colour("faint");
            if (this.x(time) < GUTTER + this.width - 20)
                context.fillText(`${Number((time / scale).toFixed(7))} ${unit}`, this.x(time), height + 13);
        }
        context.textAlign = "left";
    }

    draw() {
        for (const chart of this.charts) {
            const {canvas} = chart;
            this.width = Math.max(canvas.clientWidth - GUTTER, 1);
            canvas.width = canvas.clientWidth * devicePixelRatio;
            canvas.height = canvas.clientHeight * devicePixelRatio;
            const context = canvas.getContext("2d");
            context.scale(devicePixelRatio, devicePixelRatio);
            context.font = `11px ${getComputedStyle(canvas).fontFamily}`;
            context.textBaseline = "middle";
            this.drawGrid(context, chart.height);
            chart.draw(context);
        }
    }
}
