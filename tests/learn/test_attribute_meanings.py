import kgzsl
from kgzsl.learn.attributes import attribute_table


def test_attributes_that_mean_the_same_share_a_column(world, taxonomy_store, tmp_path):
    rows = [f"{world.seen[0]},spots", f"{world.seen[1]},tail", f"{world.unseen[0]},Spotted"]
    (tmp_path / "traits.csv").write_text("\n".join(["class,attribute", *rows]))
    kgzsl.load_attributes(taxonomy_store, tmp_path / "traits.csv")
    table = attribute_table(world.task(taxonomy_store))
    assert sorted(table.held.sum(dim=0).tolist()) == [1, 2]
