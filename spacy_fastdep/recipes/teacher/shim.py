"""A Hugging Face encoder inside a Thinc model: its passes, its updates and its bytes."""

import json
from collections.abc import Callable
from typing import Any

import safetensors.torch
import srsly
import tokenizers
import torch
import transformers
from thinc.api import Shim, get_torch_default_device, torch2xp, xp2torch

from ...errors import UserError
from . import checkpoints
from .pieces import NO_WORD, Packed, pack
from .precision import fastest_floats

# When predicting, this many pieces at once keep the products large and the rest in cache.
PIECES_AT_ONCE = 1024


def download(name: str, layers: int | None) -> tuple[Any, Any]:
    """An encoder's lowest layers, and its tokenizer from the `tokenizers` library."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        config = transformers.AutoConfig.from_pretrained(name)
        config.num_hidden_layers = min(config.num_hidden_layers, layers or 10**9)
        # On a CPU, drawing this dropout takes a third of the training time.
        config.attention_probs_dropout_prob = 0.0
        encoder = transformers.AutoModel.from_pretrained(name, config=config, dtype="float32")
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, add_prefix_space=True)
    except (OSError, ValueError) as error:
        raise UserError(f"cannot load the transformer {name}: {error}") from None
    if not hasattr(getattr(encoder, "encoder", None), "layer"):
        raise UserError(f"{name} is not an encoder of BERT's or RoBERTa's kind")
    encoder.pooler = None
    return encoder, tokenizer.backend_tokenizer


class TransformerShim(Shim):
    """Lists of words to one vector a word: the mean of its pieces'."""

    _model: Any

    def __init__(self, frozen_layers: int, rate_scale: float, window: int) -> None:
        super().__init__(None)
        self.frozen_layers, self.rate_scale, self.window = frozen_layers, rate_scale, window
        self.tokenizer: Any = None
        self.adam: Any = None

    @property
    def width(self) -> int:
        return self._model.config.hidden_size

    def load_pretrained(self, name: str, layers: int | None) -> None:
        self._adopt(*download(name, layers))

    def _adopt(self, encoder: Any, tokenizer: Any) -> None:
        for part in [encoder.embeddings, *encoder.encoder.layer[: self.frozen_layers]]:
            part.requires_grad_(False)
        tokenizer.no_padding()
        tokenizer.no_truncation()
        # RoBERTa counts positions from after its padding piece.
        self.first_position = getattr(encoder.embeddings, "padding_idx", -1) + 1
        self.window = min(self.window, encoder.config.max_position_embeddings - self.first_position)
        self._model, self.tokenizer = encoder.to(get_torch_default_device()), tokenizer
        learning = [weights for weights in encoder.parameters() if weights.requires_grad]
        self.adam = torch.optim.AdamW([{"params": learning}], betas=(0.9, 0.98), fused=True)

    def state(self) -> dict[str, Any]:
        return checkpoints.state_of(self._model, self.adam)

    def restore(self, state: dict[str, Any]) -> None:
        checkpoints.restore(self._model, self.adam, state)

    def __call__(self, texts: list[list[str]], is_train: bool) -> tuple[Any, Callable]:
        if self._model is None:
            raise UserError("the transformer has no weights: initialize or load the pipeline")
        self._model.train(is_train)
        packed = pack(self.tokenizer, texts, self.window)
        device, n_words = self._model.device, sum(map(len, texts))
        n_rows, n_places = packed.ids.shape
        step = max(n_rows if is_train else PIECES_AT_ONCE // n_places, 1)
        with torch.set_grad_enabled(is_train):
            # One more row takes the pieces that speak for no word.
            sums = torch.zeros(n_words + 1, self.width, device=device)
            counts = torch.zeros(n_words + 1, device=device)
            for start in range(0, n_rows, step):
                rows: Any = [torch.from_numpy(a[start : start + step]).to(device) for a in packed]
                words = rows[-1].ravel().masked_fill(rows[-1].ravel() == NO_WORD, n_words)
                sums.index_add_(0, words, self._encode(Packed(*rows)).reshape(-1, self.width))
                counts.index_add_(0, words, torch.ones(len(words), device=device))
            vectors = sums[:-1] / counts[:-1, None].clamp(min=1)

        def backprop(d_vectors: Any) -> None:
            if vectors.requires_grad:
                vectors.backward(xp2torch(d_vectors, device=device))

        return torch2xp(vectors.detach()), backprop

    def _encode(self, rows: Any) -> torch.Tensor:
        # Given as scores, since some models add a mask to theirs, and True would add only 1.
        is_near = rows.windows[:, None, :, None] == rows.windows[:, None, None, :]
        with fastest_floats(self._model.device):
            encoded = self._model(
                input_ids=rows.ids,
                position_ids=rows.positions + self.first_position,
                token_type_ids=torch.zeros_like(rows.ids),
                attention_mask=torch.where(is_near, 0.0, -1e9),
            )
        return encoded.last_hidden_state.float()

    def finish_update(self, optimizer: Any) -> None:
        """AdamW on the optimizer's schedule, scaled down so that pretraining isn't undone."""
        learning = [weights for weights in self._model.parameters() if weights.grad is not None]
        if not learning:
            return
        self.adam.param_groups[0]["lr"] = self.rate_scale * optimizer.learn_rate
        torch.nn.utils.clip_grad_norm_(learning, 1.0)
        self.adam.step()
        self.adam.zero_grad()

    def to_device(self, device_type: str, device_id: int) -> None:
        if self._model is not None:
            self._model.to("cpu" if device_type == "cpu" else f"cuda:{device_id}")

    def to_bytes(self) -> bytes:
        if self._model is None:
            return b""
        config = self._model.config.to_dict()
        config.pop("_name_or_path", None)
        return srsly.msgpack_dumps(
            {
                "config": json.dumps(config),
                "tokenizer": self.tokenizer.to_str(),
                "weights": safetensors.torch.save(self._model.state_dict()),
            }
        )

    def from_bytes(self, data: bytes) -> "TransformerShim":
        if data:
            saved = srsly.msgpack_loads(data)
            config = transformers.AutoConfig.for_model(**json.loads(saved["config"]))
            encoder = transformers.AutoModel.from_config(config)
            encoder.pooler = None
            weights = safetensors.torch.load(saved["weights"])
            if not all(array.isfinite().all() for array in weights.values()):
                raise ValueError("it holds NaN or infinite weights")
            encoder.load_state_dict(weights)
            self._adopt(encoder, tokenizers.Tokenizer.from_str(saved["tokenizer"]))
        return self
