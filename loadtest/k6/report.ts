// The report: Markdown that also reads well in a terminal.

import { type Phase, p99Limit, phases } from "./plan.ts";
import * as settings from "./settings.ts";

export interface Summary {
  metrics: Record<string, Metric | undefined>;
}

interface Metric {
  values: Record<string, number>;
  thresholds?: Record<string, { ok: boolean }>;
}

export function report(summary: Summary): string {
  const total = (metric: string) => summary.metrics[metric]?.values.count ?? 0;
  const broken = brokenThresholds(summary);
  const lines = [
    `# ${settings.scenario}: ${broken.length === 0 ? "passed" : "FAILED"}`,
    "",
    `Key ${settings.key} at ${settings.targets.join(", ")}, ${new Date().toISOString()}.`,
    `${total("right_secrets")} secrets were right and ${total("wrong_secrets")} were wrong.`,
  ];
  if (total("rotations") > 0) {
    const secrets = total("new_version_secrets");
    lines.push(
      `The key rotated ${total("rotations")} times; ${secrets} secrets were of new versions.`,
    );
  }
  if (settings.scenario === "ramp") lines.push(saturation(summary));
  if (!settings.judgeSpeed) lines.push("Speed was not judged.");
  lines.push("", ...table(phases.map((phase) => row(summary, phase))), "", LEGEND);
  if (broken.length > 0) lines.push("", "Thresholds that failed:", "", ...broken);
  return `${lines.join("\n")}\n`;
}

function value(summary: Summary, phase: Phase, metric: string, statistic = "count"): number {
  return summary.metrics[`${metric}{scenario:${phase.name}}`]?.values[statistic] ?? 0;
}

function row(summary: Summary, phase: Phase): Record<string, string> {
  const count = (metric: string) => String(value(summary, phase, metric));
  const latency = (statistic: string) =>
    count("latency") === "0" ? "-" : value(summary, phase, "latency", statistic).toFixed(1);
  return {
    phase: phase.name,
    "asked/s": String(phase.rate),
    "secrets/s": (value(summary, phase, "right_secrets") / phase.seconds).toFixed(0),
    "p50 ms": latency("med"),
    "p99 ms": latency("p(99)"),
    wrong: count("wrong_secrets"),
    failed: count("failed_calls"),
    retried: count("retries"),
    shed: count("shed_calls"),
    cut: count("unfinished_iterations"),
    unsent: count("dropped_iterations"),
  };
}

/** Finds the first step that missed the latency limit or lost more than 1% of its calls. */
function saturation(summary: Summary): string {
  const holds = (phase: Phase) =>
    value(summary, phase, "right_secrets") >= 0.99 * phase.rate * phase.seconds &&
    value(summary, phase, "latency", "p(99)") < p99Limit(phase);
  const missed = phases.find((phase) => !holds(phase));
  if (!missed) return "Every step held: raise KEM_RATE to find the limit.";
  const step = phases.filter(({ start }) => start === missed.start);
  const rate = step.reduce((sum, phase) => sum + phase.rate, 0);
  return `Saturated at ${rate} calls a second: the first step to lose 1% or pass ${p99Limit(missed)} ms at p99.`;
}

function brokenThresholds({ metrics }: Summary): string[] {
  return Object.entries(metrics)
    .flatMap(([name, metric]) =>
      Object.entries(metric?.thresholds ?? {})
        .filter(([, { ok }]) => !ok)
        .map(([threshold]) => {
          const found = metric?.values[threshold.split(/[<=>]/)[0]] ?? 0;
          return `- ${name} needs ${threshold}, and was ${Number(found.toFixed(1))}`;
        }),
    )
    .sort();
}

function table(rows: Record<string, string>[]): string[] {
  const columns = Object.keys(rows[0]).map((title, index) => {
    const cells = [title, ...rows.map((cells) => cells[title])];
    const width = Math.max(...cells.map((cell) => cell.length));
    const padded = cells.map((cell) => (index === 0 ? cell.padEnd(width) : cell.padStart(width)));
    return [padded[0], (index === 0 ? "-" : ":").padStart(width, "-"), ...padded.slice(1)];
  });
  return columns[0].map((_, line) => `| ${columns.map((column) => column[line]).join(" | ")} |`);
}

const LEGEND = `Latency is per call, with its retries. Shed: refused under planned overload, and not retried.
Cut: still unanswered some time after the phase had ended.
Unsent: due while every virtual user was busy, because the server or k6 itself was behind.`;
