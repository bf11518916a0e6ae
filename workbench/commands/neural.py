"""`fcg neural`. PyTorch is imported only when a subcommand needs it."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import dsl
from fcg import FcgError, InputError
from workbench.commands import options
from workbench.console import BadLine, echo_json, stdin_lines
from workbench.extensions import load_grammar

if TYPE_CHECKING:
    from neural import Model

GRAMMAR = "argument-structure"
NEEDED = ("torch", "transformers", "peft", "accelerate", "lemminflect", "sklearn")
SAMPLED = (
    "constructions",
    "blimp",
    "argument-structure",
    "syntaxgym",
    "dais",
    "acceptability",
    "perplexity",
    "tasks",
)
SCORED_AT_ONCE = 2_000  # the more sentences, the more prefixes they share

EXISTING = click.Path(exists=True, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)
SEED = click.IntRange(0, 2**32 - 1)
device = click.option(
    "--device", type=click.Choice(["cpu", "cuda"]), help="By default, a GPU if there is one."
)


@click.group(invoke_without_command=True)
@click.pass_context
def neural(context: click.Context) -> None:
    """Teach a language model the constructions of a grammar (CA-LoRA).

    MODEL is a name on the Hugging Face hub, a folder with a model, or the output of `train`.
    """
    if missing := [name for name in NEEDED if name not in sys.modules and not find_spec(name)]:
        raise FcgError(
            f"fcg neural needs the extra `neural`, as {missing[0]} is not installed."
            ' In Holophrase\'s folder: pip install ".[neural]"'
        )
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    if context.invoked_subcommand is None:
        click.echo(context.get_help())


def _assignments(texts: tuple[str, ...], flag: str) -> dict[str, str]:
    if wrong := [text for text in texts if "=" not in text]:
        raise click.UsageError(f"{flag} takes KEY=VALUE, not {wrong[0]}")
    return {key.strip(): value for key, _, value in (text.partition("=") for text in texts)}


@neural.command("grammar")
@click.argument("folder", type=FOLDER)
def copy_grammar(folder: Path) -> None:
    """Copy the shipped grammar into a new folder, to change it or add to it."""
    if folder.exists():
        raise click.UsageError(f"{folder} exists; name a new folder")
    main = dsl.locate(GRAMMAR)
    shutil.copytree(main.with_suffix(""), folder / main.stem)
    shutil.copy(dsl.locate(f"{GRAMMAR}-paper"), folder)
    click.echo(shutil.copy(main, folder))


@neural.command()
@click.argument("corpus", nargs=-1, required=True, type=EXISTING)
@click.option("--grammar", default=GRAMMAR, show_default=True)
@click.option("--out", required=True, type=FOLDER, metavar="DATA")
@click.option("--spacy", "parser", metavar="PIPELINE", help="Parse raw text with this pipeline.")
@click.option("--verbnet", type=EXISTING, metavar="FOLDER", help="VerbNet's XML, as evidence.")
@click.option("--propbank", metavar="GRAMMAR", help="A grammar learned from PropBank, as evidence.")
@click.option(
    "--at-least",
    type=click.IntRange(0, 100_000),
    default=3000,
    show_default=True,
    help="Generate training pairs for a construction until it has this many.",
)
@click.option(
    "--per-verb",
    type=click.IntRange(0),
    default=2,
    show_default=True,
    help="Make pairs from this many real clauses of a verb, in each entry.",
)
@click.option(
    "--clause-words",
    type=click.IntRange(1),
    default=12,
    show_default=True,
    help="Longer clauses are counted, but make no pairs.",
)
@click.option(
    "--max-words",
    type=click.IntRange(1),
    default=40,
    show_default=True,
    help="Longer sentences are counted, but not trained on.",
)
@click.option("--seed", type=SEED, default=0)
@click.option("--force", is_flag=True, help="Replace the data mined into DATA.")
@options.extensions
@options.encoding
def mine(
    corpus: tuple[Path, ...],
    grammar: str,
    out: Path,
    parser: str | None,
    verbnet: Path | None,
    propbank: str | None,
    force: bool,
    encoding: str,
    extensions: str | None,
    **settings: int,
) -> None:
    """Find a grammar's constructions in CoNLL-U or text, and write minimal pairs."""
    import neural as library
    from neural.data import PAIRS, SENTENCES, SUMMARY
    from workbench.neural import terminal

    if not force and (found := [f for f in (SUMMARY, PAIRS, SENTENCES) if (out / f).exists()]):
        raise click.UsageError(f"{out / found[0]} exists; --force replaces it")
    inventory = library.Inventory(load_grammar(grammar, encoding, extensions))
    trees = (tree for path in corpus for tree in library.read_trees(path, parser))
    frames = library.read_verbnet(verbnet) if verbnet else None
    frames = library.read_propbank(load_grammar(propbank), frames) if propbank else frames
    summary = library.mine(terminal.counted(trees), inventory, out, verbnet=frames, **settings)
    terminal.show_mined(summary)


@neural.command()
@click.argument("data", type=EXISTING)
@click.option("--model", metavar="MODEL", help="The pretrained model.")
@click.option("--out", required=True, type=FOLDER, metavar="DIR")
@click.option("--recipe", metavar="FILE", help="Settings in TOML; or gpt2-medium or roberta-large.")
@click.option("--method", metavar="NAME", help="lora (default), ca-lora, matched-lora or full.")
@click.option("--steps", type=int, help="[default: 150]")
@click.option("--seed", type=SEED)
@click.option("--set", "changes", multiple=True, metavar="KEY=VALUE", help="Such as tau=2.")
@click.option(
    "--grid",
    multiple=True,
    metavar="KEY=V1,V2",
    help="Try these values, and keep the best on validation data. `paper` is the paper's grid.",
)
@click.option("--resume", is_flag=True, help="Go on from the checkpoint in DIR.")
@click.option("--checkpoint-every", type=click.IntRange(1), default=25, show_default=True)
@device
def train(
    data: Path,
    out: Path,
    recipe: str | None,
    changes: tuple[str, ...],
    grid: tuple[str, ...],
    resume: bool,
    checkpoint_every: int,
    device: str | None,
    **flags: Any,
) -> None:
    """Train on the output of `mine`.

    For several processes or GPUs: torchrun --nproc-per-node N -m workbench neural train ...
    """
    import neural as library
    from neural.recipe import GRID
    from workbench.neural import terminal

    chosen = (library.Recipe.load(recipe) if recipe else library.Recipe()).changed(
        options.given(flags) | _assignments(changes, "--set")
    )
    if not chosen.model:
        raise click.UsageError("name the pretrained model with --model")
    axes: dict[str, Any] = dict(GRID) if "paper" in grid else {}
    for key, values in _assignments(tuple(g for g in grid if g != "paper"), "--grid").items():
        axes[key.replace("-", "_")] = values.split(",")
    loaded, first = library.Data.load(data), os.environ.get("RANK", "0") == "0"
    with terminal.training() as observer:
        how: dict[str, Any] = {"resume": resume, "device": device, "observer": observer}
        how["checkpoint_every"] = checkpoint_every
        if axes:
            trials = library.search(loaded, chosen, out, axes, **how)
        else:
            trials = [library.train(loaded, chosen, out, **how)]
    if first:
        terminal.show_trained(trials, out)


def _scored(
    model: Model, texts: list[str], with_gates: bool, construction: str | None
) -> Iterator[dict[str, Any]]:
    from neural import scoring

    records: list[dict[str, Any]] = [{"input": text, "status": "ok"} for text in texts]
    tokens = []
    for text, record in zip(texts, records, strict=True):
        try:
            if isinstance(text, BadLine):
                raise InputError(text.reason)
            tokens += scoring.tokenise(model, [text])
        except InputError as error:
            record.update(status="error", reason=str(error), logprob=None)
    scores = zip(tokens, scoring.token_scores(model, tokens, construction), strict=True)
    for record in records:
        if record["status"] == "ok":
            sentence, values = next(scores)
            record.update(logprob=sum(values), tokens=len(sentence.wanted))
            if with_gates:
                weights = scoring.gates(model, record["input"])
                record["gates"] = weights[-1][1] if weights else {}
        yield record


@neural.command()
@click.argument("name", metavar="MODEL")
@click.option("--gates", is_flag=True, help="Show which constructions each sentence activates.")
@click.option("--construction", metavar="NAME", help="Force this construction's adapter on.")
@options.as_json
@device
def score(
    name: str, gates: bool, construction: str | None, as_json: bool, device: str | None
) -> None:
    """Give the log-probability, in nats, of each line of standard input."""
    from neural import Model

    model, failed, texts = Model.load(name, device), False, stdin_lines()
    if gates and not model.gate:
        raise click.UsageError("--gates needs a model that was trained with --method ca-lora")
    while some := list(islice(texts, 1 if sys.stdin.isatty() else SCORED_AT_ONCE)):
        for record in _scored(model, some, gates, construction):
            failed |= record["status"] != "ok"
            if as_json:
                echo_json(record)
            elif record["status"] != "ok":
                click.echo(f"error: {record['reason']}", err=True)
                click.echo(f"nan\t{record['input'][:100]}")
            else:
                ranked = sorted(record.get("gates", {}).items(), key=lambda route: -route[1])
                active = ", ".join(f"{route} {w:.2f}" for route, w in ranked if w >= 0.05)
                click.echo(f"{record['logprob']:.3f}\t{record['input']}" + f"\t{active}" * gates)
    sys.exit(int(failed))


@neural.command()
@click.argument("name", metavar="MODEL")
@click.option("--construction", metavar="NAME", help="Whose adapter, if the model has a gate.")
@click.option("--out", required=True, type=FOLDER, metavar="DIR")
def export(name: str, construction: str | None, out: Path) -> None:
    """Write a trained adapter as an ordinary peft folder."""
    from neural import Model

    Model.load(name, "cpu").export(out, construction)
    click.echo(out)


@neural.command()
@click.argument("name", metavar="MODEL")
@click.argument("prompt")
@click.option("--tokens", type=click.IntRange(1), default=30, show_default=True)
@click.option(
    "--temperature", type=click.FloatRange(0, 100), default=0.0, help="Above 0, it samples."
)
@click.option("--seed", type=SEED, default=0)
@device
def generate(name: str, prompt: str, device: str | None, **settings: Any) -> None:
    """Continue a prompt with a causal model."""
    import neural as library

    click.echo(prompt + library.generate(library.Model.load(name, device), prompt, **settings))


@neural.command()
@click.argument("name", metavar="MODEL")
@click.option("--data", type=EXISTING, help="The output of `mine`, for its test pairs.")
@click.option("--blimp", type=EXISTING, help="BLiMP's folder of .jsonl files.")
@click.option("--syntaxgym", type=EXISTING, help="A folder of suites in JSON.")
@click.option("--dais", type=EXISTING, help="DAIS's generated_pairs_with_results.csv.")
@click.option("--acceptability", type=EXISTING, help="Sentences labelled 1 or 0, as in CoLA.")
@click.option("--perplexity", "text", type=EXISTING, help="A text file.")
@click.option("--glue", type=EXISTING, multiple=True, help="A task's folder, such as CoLA.")
@click.option("--squad", type=EXISTING, help="A folder with SQuAD 2.0's two JSON files.")
@click.option("--analyses", is_flag=True, help="The probe, the maps and coercion.")
@click.option(
    "--sample", multiple=True, metavar="NAME=N", help=f"A fixed sample of: {', '.join(SAMPLED)}."
)
@click.option("--epochs", type=click.IntRange(1), default=3, help="For --glue and --squad.")
@click.option("--out", type=FILE, metavar="FILE.json", help="Keep the results, for `report`.")
@click.option("--force", is_flag=True, help="Replace earlier results in FILE.json.")
@device
def evaluate(
    name: str,
    sample: tuple[str, ...],
    epochs: int,
    out: Path | None,
    force: bool,
    device: str | None,
    **benchmarks: Any,
) -> None:
    """Run benchmarks on a model. With none named, it runs the analyses."""
    sizes = {}
    for key, value in _assignments(sample, "--sample").items():
        if key not in SAMPLED or not value.isdecimal() or not int(value):
            raise click.UsageError(f"--sample takes NAME=N, with one of {', '.join(SAMPLED)}")
        sizes[key] = int(value)
    import neural as library
    from neural.evaluation.comparison import KIND
    from neural.files import check_document
    from workbench.neural import terminal

    if out:
        check_document(out, KIND)
        _check_out(out, force)
    benchmarks["analyses"] |= not any(benchmarks.values())
    tuning = library.Tuning(epochs=epochs, size=sizes.get("tasks"), device=device)
    suite = library.Suite(**benchmarks, sizes=sizes, tuning=tuning)
    with terminal.evaluating() as show:

        def note(so_far: library.Evaluation) -> None:
            if out:
                so_far.save(out)
            show(so_far)

        library.evaluate(name, suite, note)


def _check_out(out: Path, force: bool) -> None:
    if out.exists() and not force:
        raise click.UsageError(f"{out} exists; --force replaces it")
    if not out.parent.is_dir():
        raise click.UsageError(f"{out.parent}: no such folder")


@neural.command()
@click.argument("results", nargs=-1, required=True, type=EXISTING)
@click.option("--out", required=True, type=FILE, metavar="FILE.html")
@click.option("--force", is_flag=True, help="Replace an earlier report in FILE.html.")
def report(results: tuple[Path, ...], out: Path, force: bool) -> None:
    """Compare the results of `evaluate --out` on one page, with paired intervals."""
    from neural import Comparison, Evaluation
    from neural.files import check_replaceable
    from workbench.neural.report import MARKS, page

    check_replaceable(out, "a page of `fcg neural report`", *MARKS)
    _check_out(out, force)
    paths = dict.fromkeys(path.resolve() for path in results)
    dsl.save(out, page(Comparison([Evaluation.load(path) for path in paths])))
    click.echo(out)
