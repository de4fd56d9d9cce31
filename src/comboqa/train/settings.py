"""Everything that can be set about training. The defaults suit a few hundred questions on a laptop."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from comboqa.models.kinds import DEFAULT_EMBEDDER, DEFAULT_READER, DEFAULT_RERANKER
from comboqa.options import MAX_PASSAGES, MAX_RESULTS, MAX_SAMPLES, Options, PaperMethod
from comboqa.train.output import model_identity


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class InputSettings(Section):
    """The passages that each question is given."""

    passages: int = Field(Options.passages, ge=1, le=MAX_PASSAGES)
    samples: int = Field(Options.samples, ge=1, le=MAX_SAMPLES)
    rerank: bool = True
    """Whether the reranker chooses among a record's `ctxs`, as in `ask`. If not, the first are taken."""
    prompt: Literal["ask", "genread"] = "ask"
    hops: Literal[1, 2] = 1
    """With 2, every retrieved or generated passage is a chain of two, and the prompt is that for chains."""


class MiningSettings(Section):
    min_labels: int = Field(10, ge=1)
    """With fewer of any class, no discriminator is trained."""
    random_negatives: bool = False
    """COMBO's rule for HotpotQA: a question's only evidential passage, against another drawn by chance."""


class RecipeSettings(Section):
    methods: tuple[PaperMethod, ...] = ("direct", "combo")
    """The rows of the results table. Each has its own reader."""


class Training(Section):
    """What the loop needs to know, whichever model it trains."""

    model: str
    epochs: float = Field(3, gt=0)
    steps: int | None = Field(None, ge=1)
    """Updates of the weights. It overrides `epochs`."""
    batch_size: int = Field(16, ge=1)
    """Examples an update, over all processes."""
    micro_batch: int | None = Field(None, ge=1)
    """Examples that one process holds in memory at once. None is its whole share of the batch."""
    learning_rate: float = Field(3e-5, gt=0)
    warmup: float = Field(0.1, ge=0, lt=1)
    """The share of the steps over which the rate rises."""
    final_rate: float = Field(0.0, ge=0, le=1)
    """The share of the rate that is left at the end."""
    weight_decay: float = Field(0.01, ge=0)
    clip: float = Field(1.0, gt=0)
    dropout: float | None = Field(None, ge=0, lt=1)
    """None keeps the model's own."""
    lora_rank: int = Field(0, ge=0)
    """0 trains every weight."""
    bf16: bool = False
    gradient_checkpointing: bool = False
    dev_every: int | None = Field(None, ge=1)
    """Steps between looks at the dev set. None is once an epoch."""
    checkpoint_minutes: float = Field(5, ge=0)
    seed: int = Field(0, ge=0, lt=2**32)

    def identity(self) -> tuple[object, ...]:
        """Without what may change between an interruption and resuming, as after running out of memory."""
        free = {"model", "micro_batch", "gradient_checkpointing", "checkpoint_minutes"}
        return model_identity(self.model), self.model_dump(exclude=free)


class ReaderTraining(Training):
    model: str = DEFAULT_READER
    batch_size: int = Field(4, ge=1)
    micro_batch: int | None = Field(1, ge=1)
    learning_rate: float = Field(1e-4, gt=0)
    passage_tokens: int = Field(300, ge=8)


class DiscriminatorTraining(Training):
    model: str = DEFAULT_RERANKER
    epochs: float = Field(4, gt=0)


class RetrieverTraining(Training):
    model: str = DEFAULT_EMBEDDER
    epochs: float = Field(2, gt=0)
    negatives: int = Field(1, ge=1)
    """Hard negatives drawn for a question at each visit."""
    depth: int = Field(30, ge=2, le=MAX_RESULTS)
    """How far down a ranking they are sought."""
    rounds: int = Field(0, ge=0)
    """How often to mine negatives with the model just trained, and train again from the start."""
    temperature: float = Field(0.02, gt=0)
    pooling: Literal["mean", "cls"] | None = None
    """None keeps the model's own."""
    query_tokens: int = Field(144, ge=8, le=512)
    passage_tokens: int = Field(256, ge=8, le=512)
    expand: bool = False
    """Query2doc: each query is followed by a pseudo-document."""
    teacher: str | None = None
    """A cross-encoder to distil."""
    contrastive_weight: float = Field(0.2, ge=0)
    """The contrastive loss's weight beside the teacher's."""
