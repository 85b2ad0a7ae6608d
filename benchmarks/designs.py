"""Design models beside a MeshGraphNet that trains for as long. Usage: designs.py TRAIN.csv TEST.csv [MODEL...]"""

import sys
import time

import numpy as np
import torch
from torch import nn
from torch_geometric.utils import scatter

import hpst_desktop as hpst
from hpst_desktop.designs.comparison import errors
from hpst_desktop.designs.store import stored
from hpst_desktop.designs.table import read_cases
from hpst_desktop.options import split_inline

# The published size is 15 blocks of 128, which would take too few steps in minutes on a CPU.
BLOCKS, WIDTH = 6, 48


def perceptron(inputs, outputs=WIDTH, norm=True):
    layers = nn.Linear(inputs, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, outputs)
    return nn.Sequential(*layers, *([nn.LayerNorm(outputs)] if norm else []))


class MeshGraphNet(nn.Module):
    """Encode, process, decode (Pfaff et al., 2021)."""

    def __init__(self, nodes, edges, outputs):
        super().__init__()
        self.nodes, self.edges, self.decode = perceptron(nodes), perceptron(edges), perceptron(WIDTH, outputs, False)
        self.blocks = nn.ModuleList(
            nn.ModuleList([perceptron(3 * WIDTH), perceptron(2 * WIDTH)]) for _ in range(BLOCKS)
        )

    def forward(self, nodes, edges, senders, receivers):
        h, e = self.nodes(nodes), self.edges(edges)
        for on_edges, on_nodes in self.blocks:
            e = e + on_edges(torch.cat([e, h[senders], h[receivers]], 1))
            h = h + on_nodes(torch.cat([h, scatter(e, receivers, dim_size=len(h))], 1))
        return self.decode(h)


def graph_of(case):
    """Nodes get their position, the parameters, and the way to the body, which is more than the paper gives them."""
    shape = case.shape
    body = torch.tensor(shape.faces[shape.body])
    points, (senders, receivers) = (
        torch.tensor(shape.points),
        torch.tensor(np.vstack([shape.links, shape.links[:, ::-1]])).T.long(),
    )
    distance, nearest = torch.cdist(points, body).min(1, keepdim=True)
    parameters = torch.tensor(case.parameters).expand(len(points), -1)
    nodes = torch.cat([points, parameters, distance, (points - body[nearest[:, 0]]) / distance], 1)
    ways = points[senders] - points[receivers]
    edges = torch.cat([ways, ways.norm(dim=1, keepdim=True)], 1)
    return nodes.float(), (edges / edges[:, -1].mean()).float(), senders, receivers


def mesh_graph_net(train, test, seconds):
    space = train.fitted_space()
    examples = [(graph_of(case), torch.tensor(case.values).float()) for case in map(space.scaled, train)]
    (nodes, edges, *_), values = examples[0]
    torch.manual_seed(0)
    network = MeshGraphNet(nodes.shape[1], edges.shape[1], values.shape[1])
    optimiser, started, random = torch.optim.Adam(network.parameters()), time.perf_counter(), np.random.default_rng(0)
    while (spent := (time.perf_counter() - started) / seconds) < 1:
        graph, values = examples[random.integers(len(examples))]
        optimiser.param_groups[0]["lr"] = 2e-3 * min(50 * spent, 1 - spent)
        optimiser.zero_grad()
        (network(*graph) - values).square().mean().backward()
        optimiser.step()
    found = []
    for case in map(space.scaled, test):
        squares = np.mean((network(*graph_of(case)).detach().numpy() - case.values) ** 2, axis=0)
        parts = slice(case.components), slice(case.components, None)
        found.append([np.sqrt(squares[part].sum() / case.values.var(axis=0)[part].sum()) for part in parts])
    return np.mean(found, axis=0)


if __name__ == "__main__":
    tables = [read_cases(path) for path in sys.argv[1:3]]
    with stored(tables[0], {}, hpst.Progress()) as train, stored(tables[1], {}, hpst.Progress()) as test:
        print("| Model | Velocity error | Pressure error | Fit |")
        for label in sys.argv[3:] or ("nearest", "interpolation", "mlp", "design-gnn"):
            name, options = split_inline(label)
            model = hpst.fit_cases(tables[0], name, **options)
            seconds = model.provenance["fit_seconds"]
            print(
                "| `{}` | {:.4f} | {:.4f} | {:.0f} s |".format(label, *errors(model, test).values(), seconds),
                flush=True,
            )
        print("| MeshGraphNet | {:.4f} | {:.4f} | {:.0f} s |".format(*mesh_graph_net(train, test, seconds), seconds))
