// What the server last said of a session. Every change goes to the server, and is read back.

import { manages } from "../account/me.js";
import { all, get } from "../kit/api.js";
import { sheetTile, cutOut } from "../kit/pictures.js";
import { toast } from "../kit/toasts.js";
import * as outbox from "../today/outbox.js";

const POLL_MS = 1500;

export class Review {
  #asked = 0;
  #shown = 0;
  #poll;
  #rosterRequest;
  onChange = () => {};
  // How much of each long list is on the page.
  unfolded = { suggestions: {}, unnamed: {}, register: {} };

  constructor(id, signal) {
    Object.assign(this, { id, signal, path: `/sessions/${id}` });
  }

  async load() {
    const turn = ++this.#asked;
    const [data, videos] = await Promise.all([
      get(`${this.path}/review`),
      all(`${this.path}/videos`),
    ]);
    const claims = data.open_claims ? await all(`${this.path}/claims`, { state: "open" }) : [];
    if (turn < this.#shown || this.signal.aborted) return;
    this.#shown = turn;
    Object.assign(this, data, { videos, claims });
    this.studentById = new Map(data.students.map((student) => [student.student_id, student]));
    this.onChange();
    this.#watch();
  }

  /** The whole course, which may be many times the session, so it waits for a search. */
  async loadRoster() {
    this.#rosterRequest ??= all(`/courses/${this.session.course_id}/students`);
    try {
      this.roster = await this.#rosterRequest;
    } finally {
      this.#rosterRequest = null;
    }
  }

  #watch() {
    clearTimeout(this.#poll);
    if (!this.pending_photos && !this.pendingVideos.length) return;
    this.#poll = setTimeout(
      () => this.signal.aborted || this.load().catch(() => this.#watch()),
      POLL_MS,
    );
  }

  /** Waits for a request, shows its effect, and says what was done. */
  async change(request, message) {
    const result = await request;
    await this.load();
    if (message) toast(message);
    return result;
  }

  get isManaged() {
    return manages(this.session.course_id);
  }

  get target() {
    return { sessionId: this.id, label: this.course_code };
  }

  get viewable() {
    return this.photos.filter((photo) => photo.state === "done" && !photo.purged);
  }

  get pendingVideos() {
    return this.videos.filter((video) => ["queued", "running"].includes(video.state));
  }

  get unsent() {
    return outbox.waiting().filter((item) => item.sessionId === this.id && !item.refusal);
  }

  get suggestions() {
    return this.faces.filter((face) => face.doubtful && face.student_id);
  }

  get unnamed() {
    return this.faces.filter((face) => face.doubtful && !face.student_id);
  }

  nameOf(face) {
    const id = face.student_id;
    const student = this.studentById.get(id) ?? this.roster?.find((each) => each.student_id === id);
    return student?.name ?? id;
  }

  /** A face, or a claim's. One that was drawn is newer than the sheet that the browser holds. */
  crop(face) {
    const photo = this.viewable.find((each) => each.id === face.photo_id);
    if (!photo) return null;
    return face.drawn || face.tile == null
      ? cutOut(photo, face.box)
      : sheetTile(photo.sheet_url, face.tile, this.sheet.columns);
  }
}
