"""Grown trees, as PyTorch walks them and as ONNX stores them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from bidwright.learning.export import ML_DOMAIN


class Nodes(NamedTuple):
    """One tree, from its root. Above its threshold, a project goes to the node after `left`."""

    column: Tensor
    threshold: Tensor
    left: Tensor
    """A leaf is its own child."""
    value: Tensor


class Forest(nn.Module):
    """The sum of the leaves that each project reaches."""

    def __init__(self, trees: Sequence[Nodes], depth: int) -> None:
        super().__init__()
        self.depth, self.nodes = depth, Nodes(*map(torch.cat, zip(*trees, strict=True)))
        sizes = torch.tensor([len(tree.left) for tree in trees])
        self.roots, self.tree = sizes.cumsum(0) - sizes, torch.arange(len(trees)).repeat_interleave(sizes)
        self.number = torch.arange(len(self.tree)) - self.roots[self.tree]
        self.is_leaf = self.nodes.left == self.number

    def forward(self, columns: Tensor) -> Tensor:
        if torch.onnx.is_in_onnx_export():
            # onnxruntime walks trees several times as fast as it would run the look-ups below.
            return torch.onnx.ops.symbolic(
                f"{ML_DOMAIN}::TreeEnsembleRegressor",
                [columns],
                {},
                dtype=columns.dtype,
                shape=(columns.shape[0], 1),
                version=3,
            )
        node, thresholds = (
            self.roots.expand(len(columns), -1),
            self.nodes.threshold.masked_fill(self.is_leaf, torch.inf),
        )
        for _ in range(self.depth):
            node = self.roots + self.nodes.left[node] + (columns.gather(1, self.nodes.column[node]) > thresholds[node])
        return self.nodes.value[node].sum(1, keepdim=True)

    def attributes(self) -> dict[str, Any]:
        """Those of its ONNX node."""
        leaves, branches = self.is_leaf, ~self.is_leaf
        return {
            "n_targets": 1,
            "nodes_treeids": self.tree.tolist(),
            "nodes_nodeids": self.number.tolist(),
            "nodes_modes": ["LEAF" if leaf else "BRANCH_LEQ" for leaf in leaves.tolist()],
            "nodes_featureids": (self.nodes.column * branches).tolist(),
            "nodes_values": (self.nodes.threshold * branches).tolist(),
            "nodes_truenodeids": (self.nodes.left * branches).tolist(),
            "nodes_falsenodeids": ((self.nodes.left + 1) * branches).tolist(),
            "target_treeids": self.tree[leaves].tolist(),
            "target_nodeids": self.number[leaves].tolist(),
            "target_ids": [0] * int(leaves.sum()),
            "target_weights": self.nodes.value[leaves].tolist(),
        }
