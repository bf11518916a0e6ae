from importlib.util import find_spec
from pathlib import Path

import pytest
from click.testing import CliRunner

import dsl
import neural
from workbench.cli import fcg

collect_ignore_glob = [] if find_spec("peft") else ["test_*.py"]

SHAPE = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
WIDE = {**SHAPE, "intermediate_size": 64}
ARCHITECTURES = {
    "gpt2": SHAPE,
    "llama": WIDE,
    "gpt_neox": WIDE,
    "opt": {**SHAPE, "ffn_dim": 64, "word_embed_proj_dim": 32},  # causal, but laid out in rows
    "roberta": WIDE,
    # It never calls its output layer, and each token's embedding takes in its neighbours'.
    "mobilebert": {**WIDE, "embedding_size": 16, "intra_bottleneck_size": 16},
}
MASKED = ("roberta", "mobilebert")


@pytest.fixture(scope="session")
def corpus():
    return Path(__file__).with_name("corpus.conllu")


@pytest.fixture(scope="session")
def inventory():
    return neural.Inventory(dsl.load("argument-structure-paper"))


@pytest.fixture(scope="session")
def wide():
    return neural.Inventory(dsl.load("argument-structure"))


@pytest.fixture(scope="session")
def mined(tmp_path_factory, corpus, inventory):
    folder = tmp_path_factory.mktemp("mined")
    neural.mine(neural.read_trees(corpus), inventory, folder, at_least=30)
    return folder


@pytest.fixture(scope="session")
def pairs(mined):
    return neural.Data.load(mined)


@pytest.fixture(scope="session")
def tiny(tmp_path_factory, pairs):
    """The folder of a small random model of each architecture."""
    import transformers
    from tokenizers import ByteLevelBPETokenizer, processors

    from neural.training import seeded

    folders = {}
    for kind, shape in ARCHITECTURES.items():
        bpe = ByteLevelBPETokenizer()
        specials = ["<s>", "<pad>", "</s>", "<mask>"]
        texts = [pair.good for pair in pairs.pairs]
        bpe.train_from_iterator(texts, 700, show_progress=False, special_tokens=specials)
        if kind in MASKED:
            bpe.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
        names = dict(
            zip(["bos_token", "pad_token", "eos_token", "mask_token"], specials, strict=True)
        )
        tokenizer = transformers.PreTrainedTokenizerFast(
            tokenizer_object=bpe._tokenizer, model_max_length=128, **names
        )
        ids = {"bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
        config = transformers.AutoConfig.for_model(
            kind, vocab_size=len(tokenizer), max_position_embeddings=130, **ids, **shape
        )
        auto = "AutoModelForMaskedLM" if kind in MASKED else "AutoModelForCausalLM"
        folders[kind] = str(tmp_path_factory.mktemp(kind))
        with seeded(0):
            getattr(transformers, auto).from_config(config).save_pretrained(folders[kind])
        tokenizer.save_pretrained(folders[kind])
    return folders


@pytest.fixture(scope="session")
def recipe(tiny):
    def make(kind="gpt2", **settings):
        small = {"steps": 4, "batch": 5, "text_batch": 2, "gate_steps": 2}
        small |= {"method": "ca-lora", "skew": 0, "beta": 0.3}
        return neural.Recipe(model=tiny[kind], attention_rank=2, feed_forward_rank=4).changed(
            small | settings
        )

    return make


@pytest.fixture(scope="session")
def adapted(recipe, pairs):
    """A model whose adapters and gate are random, as new ones would change nothing."""
    import torch

    from neural.pretrained import load_pretrained
    from neural.training import seeded

    def make(kind="gpt2", **settings):
        chosen = recipe(kind, **settings)
        with seeded(1):
            model = neural.Model(*load_pretrained(chosen.model), chosen, pairs.priors)
            for parameter in model.trainable().values():
                torch.nn.init.normal_(parameter, std=0.2)
        return model

    return make


@pytest.fixture(scope="session")
def run():
    def call(*arguments, input=None):
        words = ["neural", *map(str, arguments)]
        return CliRunner().invoke(fcg, words, input=input, catch_exceptions=False)

    return call
