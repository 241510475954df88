"""The five-block Xception (Hattab and Behloul, 2023; after Chollet, 2017), sized for faces.

Five plain convolutions, nine separable ones and four max-pools. Each down-sampling block pools
first, not last: that costs a quarter as much, which buys more training and a faster service.
"""

import torch
from torch import Tensor, nn

INPUT_SIDE = 64
EMBEDDING_SIZE = 128
WIDTHS = (16, 48, 128, 288, 512)


def standardised(crops: Tensor) -> Tensor:
    """uint8 (n, side, side, 3) to planes of zero mean and unit spread, so exposure drops out."""
    pixels = crops.float().flatten(1)
    pixels = pixels - pixels.mean(1, keepdim=True)
    pixels = pixels * torch.rsqrt((pixels * pixels).mean(1, keepdim=True) + 16)
    return pixels.reshape(-1, *crops.shape[1:]).permute(0, 3, 1, 2)


def plain(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False), nn.BatchNorm2d(outputs)
    )


def separable(inputs: int, outputs: int) -> nn.Sequential:
    depthwise = nn.Conv2d(inputs, inputs, 3, padding=1, groups=inputs, bias=False)
    return nn.Sequential(depthwise, *plain(inputs, outputs, kernel=1))


def relu() -> nn.ReLU:
    return nn.ReLU(inplace=True)


class DownBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.pool = nn.MaxPool2d(2)
        self.body = nn.Sequential(separable(inputs, outputs), relu(), separable(outputs, outputs))
        self.shortcut = plain(inputs, outputs, kernel=1)

    def forward(self, features: Tensor) -> Tensor:
        features = self.pool(features)
        return torch.relu_(self.body(features) + self.shortcut(features))


class MiddleBlock(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.body = nn.Sequential(
            separable(width, width), relu(), separable(width, width), relu(),
            separable(width, width),
        )  # fmt: skip

    def forward(self, features: Tensor) -> Tensor:
        return torch.relu_(self.body(features) + features)


class Head(nn.Module):
    """Weighs each position of the face on its own; gives a direction and a quality logit."""

    def __init__(self, width: int, side: int) -> None:
        super().__init__()
        self.by_position = nn.Parameter(torch.randn(1, width, side, side) / side + 1 / side)
        self.strongest = nn.MaxPool2d(side)
        self.norm = nn.BatchNorm1d(2 * width)
        self.hidden = nn.Sequential(
            nn.Linear(2 * width, width, bias=False), nn.BatchNorm1d(width), relu()
        )
        self.direction = nn.Sequential(
            nn.Linear(3 * width, EMBEDDING_SIZE, bias=False), nn.BatchNorm1d(EMBEDDING_SIZE)
        )
        self.quality = nn.Sequential(nn.Linear(3 * width, 32), relu(), nn.Linear(32, 1))

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        weighed = (features * self.by_position).sum((2, 3))
        pooled = self.norm(torch.cat([weighed, self.strongest(features).flatten(1)], 1))
        joined = torch.cat([pooled, self.hidden(pooled)], 1)
        return self.direction(joined), self.quality(joined)[:, 0]


class Xception5(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        first, stem, small, medium, large = WIDTHS
        self.blocks = nn.Sequential(
            nn.Sequential(plain(3, first, stride=2), relu(), plain(first, stem), relu()),
            DownBlock(stem, small),
            DownBlock(small, medium),
            DownBlock(medium, large),
            MiddleBlock(large),
        )
        self.head = Head(large, INPUT_SIDE // 16)

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        """Unit embeddings, and the cosine that each is expected to have with its true one."""
        direction, quality = self.head(self.blocks(standardised(crops)))
        return nn.functional.normalize(direction.float()), torch.sigmoid(quality.float())
