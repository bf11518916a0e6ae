// A pane scrolls as any other part of a page does. Its sheet can be scaled, and it can fill the view.
const LEGIBLE = 0.8, LARGEST = 1.35; // scales
const MARGIN = 12, BAR = 42; // pixels

class Pane {
  constructor(element) {
    this.id = element.id;
    this.element = element;
    [this.port, this.frame, this.sheet] = [".port", ".frame", ".sheet"].map((part) => element.querySelector(part));
    this.zoom = null; // a number, "fit", or null until the reader has chosen
    this.drawing = Boolean(element.closest("#overview"));
    const actions = {
      in: () => this.setZoom(Math.min(this.scale * 1.25, 4)),
      out: () => this.setZoom(Math.max(this.scale / 1.25, 0.05)),
      fit: () => this.setZoom("fit"),
      enlarge: () => go({ large: state.large === this.id ? "" : this.id }),
    };
    for (const button of element.querySelectorAll("[data-does]")) button.onclick = actions[button.dataset.does];
  }

  enlarge(large) {
    if (this.element.classList.contains("large") !== large) this.zoom = null;
    this.element.classList.toggle("large", large);
    this.element.querySelector("[data-does=enlarge]").setAttribute("aria-pressed", large);
  }

  // What is in the middle stays there.
  setZoom(zoom) {
    const { port, scale } = this;
    const [x, y] = [port.scrollLeft + port.clientWidth / 2, port.scrollTop + port.clientHeight / 2];
    this.zoom = zoom;
    this.resize();
    port.scrollTo(x * this.scale / scale - port.clientWidth / 2, y * this.scale / scale - port.clientHeight / 2);
  }

  // The scale at which the sheet is as wide as the pane.
  across() {
    return (this.port.offsetWidth - MARGIN) / this.sheet.offsetWidth;
  }

  // Left alone, a drawing is fitted as far as it stays legible, and text keeps its size.
  resize() {
    if (!this.drawing) this.sheet.style.maxWidth = `${(this.port.clientWidth - MARGIN) / (Number(this.zoom) || 1)}px`;
    const { offsetWidth: width, offsetHeight: height } = this.sheet;
    const whole = Math.min(this.across(), (this.port.offsetHeight - MARGIN) / height, LARGEST);
    this.scale = this.zoom === "fit" ? whole : this.zoom ?? (this.drawing ? Math.max(whole, LEGIBLE) : 1);
    this.sheet.style.transform = `scale(${this.scale})`;
    this.frame.style.width = `${width * this.scale}px`;
    this.frame.style.height = `${height * this.scale}px`;
  }
}

const panes = new Map([...document.querySelectorAll(".pane")].map((element) => [element.id, new Pane(element)]));
