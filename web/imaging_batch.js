// The table of a folder of studies.

element(main, "h1", {}, `Imaging studies: ${data.rows.length}`);
const failed = data.rows.filter(([, status]) => status !== "ok").length;
if (failed) element(main, "p", { className: "danger" }, `${failed} of them gave no usable result; see the messages below.`);

function studyLink(name) {
  return element(null, "a", { href: `./${name.split("/").map(encodeURIComponent).join("/")}/report.html` }, name);
}

const rows = data.rows.map(([name, ...cells], index) => [data.linked[index] ? studyLink(name) : name, ...cells.slice(0, -1)]);
const headings = data.headings.slice(0, -1).map((heading) => heading.replace(/_kpa$/, " (kPa)").replace(/_mm$/, " (mm)").replaceAll("_", " ").replace(/^./, (letter) => letter.toUpperCase()));
table(main, headings, rows);
element(main, "p", { className: "muted" }, "This table is results.csv. regions.csv lists every region and lesion of every study.");

const messages = data.rows.filter((row) => row.at(-1)).map((row) => [row[0], row.at(-1)]);
if (messages.length) table(section("Messages"), ["Study", "Message"], messages);
