// Numbers, times and names as people read them.

const LOCALE = "en-US"; // as in the service's own messages
const whole = new Intl.NumberFormat(LOCALE);
const fraction = new Intl.NumberFormat(LOCALE, {
  maximumSignificantDigits: 4,
  maximumFractionDigits: 2,
  roundingPriority: "morePrecision",
});
const relative = new Intl.RelativeTimeFormat(LOCALE, { numeric: "auto" });
const UNITS = [
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
];

export function number(value) {
  if (typeof value === "bigint") return whole.format(value);
  if (typeof value !== "number") return String(value); // booleans, "NaN" and the infinities
  const size = Math.abs(value);
  return size >= 1e21 || (size > 0 && size < 1e-6) ? value.toExponential(3) : fraction.format(value);
}

export const signed = (value) => (typeof value !== "string" && value > 0 ? "+" : "") + number(value);

export const span = ([low, high]) => (low === high ? signed(low) : `${signed(low)} to ${signed(high)}`);

export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;

export const perThousand = (part, all) => (all ? ((1000 * part) / all).toFixed(1) : "0.0");

export const words = (name) => name.replaceAll("_", " ");

export const capital = (word) => word[0].toUpperCase() + word.slice(1);

export const qualified = (type, name) => (type ? `${type} · ${name}` : name);

export const entityName = (entity) => entity || "the session";

export function ago(time) {
  const seconds = (Date.now() - new Date(time)) / 1000;
  const unit = UNITS.find(([, length]) => seconds >= length);
  return unit ? relative.format(-Math.floor(seconds / unit[1]), unit[0]) : "just now";
}

export const json = (value) =>
  JSON.stringify(value, (_, part) => (typeof part === "bigint" ? JSON.rawJSON(String(part)) : part));
