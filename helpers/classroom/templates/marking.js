// A mark is [points, comment]. For each answer, the browser stores a draft: the mark that was
// typed, and the marks that it may replace. `grade` refuses to replace any other.
const same = (a, b) => a[0] === b[0] && a[1] === b[1];
const progress = document.querySelector("#progress");
const saveButton = document.querySelector("#save");
let storageWorks = true;

class AnswerCard {
  constructor(element) {
    this.data = element.dataset;
    this.given = JSON.parse(this.data.given);
    this.storageKey = `keeping-score:${this.data.key}`;
    this.points = element.querySelector("input");
    this.comment = element.querySelector("textarea");
    this.warning = element.querySelector(".warning");
    this.showDraft();
    if (this.draft && same(this.draft.mark, this.given)) {
      this.replaces = [this.given]; // It has been graded, so any other mark there will be newer.
      this.draft.replaces = this.replaces;
      this.write();
    }
    element.addEventListener("input", () => this.store());
    this.warning.querySelector("button").addEventListener("click", () => {
      [this.points.value, this.comment.value] = this.draft.mark;
      this.store();
      this.points.focus();
    });
  }

  get mark() {
    const text = this.points.value.trim().replace(",", ".");
    const points = text && this.isValid ? String(Number(text)) : text;
    return [points, this.comment.value.trim()];
  }

  get isValid() {
    const text = this.points.value.trim().replace(",", ".");
    return /^\d*\.?\d{0,6}$/.test(text) && Number(text) <= Number(this.data.max);
  }

  showDraft() {
    try {
      this.draft = JSON.parse(localStorage.getItem(this.storageKey));
    } catch {
      storageWorks = false;
    }
    const known = this.draft ? [this.draft.mark, ...this.draft.replaces] : [this.given];
    const isOutdated = !known.some((mark) => same(mark, this.given));
    [this.points.value, this.comment.value] = this.draft && !isOutdated ? this.draft.mark : this.given;
    this.replaces = this.draft && !isOutdated ? this.draft.replaces : [this.given];
    this.warning.hidden = !isOutdated;
    if (isOutdated) {
      const [points, comment] = this.draft.mark;
      this.warning.firstChild.textContent =
        `This mark was changed somewhere else. Here you had typed: ${points || "no points"} ${comment}`;
    }
  }

  store() {
    this.draft = { mark: this.mark, replaces: this.replaces };
    this.warning.hidden = true;
    this.write();
    showProgress();
  }

  write() {
    try {
      localStorage.setItem(this.storageKey, JSON.stringify(this.draft));
    } catch {
      storageWorks = false;
    }
  }

  // The saved file may be graded while this page stays open, so a later one may replace its mark.
  takeRow() {
    const { student, exercise, key } = this.data;
    const [points, comment] = this.mark;
    const row = [student, exercise, points, key, JSON.stringify(this.replaces), comment];
    if (!this.replaces.some((mark) => same(mark, this.mark))) this.replaces.push(this.mark);
    this.store();
    return row;
  }

  get isChanged() {
    return !same(this.mark, this.given) || this.replaces.length > 1;
  }
}

const answers = [...document.querySelectorAll("article")].map((element) => new AnswerCard(element));

function showProgress(message = "") {
  for (const answer of answers) {
    const problem = `Give a number from 0 to ${answer.data.max}.`;
    answer.points.setCustomValidity(answer.isValid ? "" : problem);
  }
  const marked = answers.filter((a) => a.isValid && (a.mark[0] || "blank" in a.data)).length;
  const warning = storageWorks ? "" : "This browser cannot keep your typing, so save before you close the page.";
  progress.textContent = `${marked} of ${answers.length} marked. ${message} ${warning}`;
}

// No spreadsheet takes a cell for a formula if it begins with an apostrophe.
function csvCell(text) {
  return `"${text.replace(/(^|;)(?=[\s"]*[=+\-@])/g, "$1'").replaceAll('"', '""')}"`;
}

function save() {
  const invalid = answers.find((answer) => !answer.isValid);
  if (invalid) {
    showProgress("Nothing was saved.");
    invalid.points.reportValidity();
    return;
  }
  const rows = answers.filter((answer) => answer.isChanged).map((answer) => answer.takeRow());
  const header = ["student", "exercise", "points", "answer", "replaces", "comment"];
  const text = [header, ...rows].map((row) => row.map(csvCell).join(",") + "\r\n").join("");
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
  link.download = saveButton.dataset.file;
  link.click();
  showProgress(`Saved ${rows.length} in ${link.download}. Give that file to grade with --adjustments.`);
}

saveButton.addEventListener("click", save);
document.addEventListener("keydown", (event) => {
  const at = answers.findIndex((answer) => answer.points === event.target);
  if (event.key === "s" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    save();
  } else if (event.key === "Enter" && at >= 0 && event.target.reportValidity()) {
    event.preventDefault();
    const next = answers[at + 1]?.points;
    (next ?? saveButton).focus();
    next?.select();
    next?.closest("article").scrollIntoView();
  }
});
// Another tab has changed a draft.
window.addEventListener("storage", (event) => {
  answers.find((answer) => answer.storageKey === event.key)?.showDraft();
  showProgress();
});
window.addEventListener("beforeunload", (event) => {
  if (!storageWorks && answers.some((answer) => answer.isChanged)) event.preventDefault();
});
showProgress();
