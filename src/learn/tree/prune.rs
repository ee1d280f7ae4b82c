use super::{Node, Split, Tree};

impl Tree {
    /// Cost-complexity pruning: the smallest subtree whose impurity, plus `price` for each leaf, is least.
    pub(super) fn pruned(&self, price: f64) -> Self {
        let as_leaf = |node: &Node| node.weight * node.impurity / self.nodes[0].weight + price;
        let mut costs: Vec<f64> = self.nodes.iter().map(as_leaf).collect();
        let mut is_kept = vec![false; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate().rev() {
            let Some(split) = node.split else { continue };
            let as_branch = split.children().iter().map(|&child| costs[child]).sum();
            if as_branch < costs[index] {
                (costs[index], is_kept[index]) = (as_branch, true);
            }
        }
        self.keeping(|node| is_kept[node])
    }

    /// A copy in which the nodes that fail `is_kept` are leaves.
    pub(super) fn keeping(&self, is_kept: impl Fn(usize) -> bool) -> Self {
        let (mut order, mut nodes) = (vec![0], Vec::new());
        while let Some(&old) = order.get(nodes.len()) {
            let split = self.nodes[old].split.filter(|_| is_kept(old));
            nodes.push(Node {
                split: split.map(|split| Split { left: order.len() as u32, ..split }),
                ..self.nodes[old]
            });
            order.extend(split.into_iter().flat_map(Split::children));
        }
        let values = order.iter().flat_map(|&old| self.value(old)).copied().collect();
        Self { all_splits: nodes.len() / 2, nodes, values, ..*self }
    }
}
