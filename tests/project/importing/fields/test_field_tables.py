import pytest

from gcm_studio.errors import InputError, StudioError
from tests.support.data_sets import image, values_of, write


@pytest.fixture
def marked(importer):
    importer("shape,landmark,x,y / 007,tip,1,2 / b,tip,3,4 / c,tip,5,6", "marks.csv")
    return importer


@pytest.mark.parametrize(
    "text",
    [
        "ID,site,length / 007,NA,1.5 / B.jpg,south,2",
        "Fish of 2021;; / site;Otolith;length / NA;007;1,5 / ;; / south;b;2",
        '"","site","length" / "007","NA",1.5 / "b","south",2',
        "specimen\tsite\tlength / 007\tNA\t1.5 / b\tsouth\t2",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_table_joins_by_the_column_of_names(marked, text, encoding):
    plan = marked(text, encoding=encoding)
    assert marked.study.field_names == ["site", "length"]
    assert values_of(marked.study, "site") == {"007": "NA", "b": "south", "c": None}
    assert values_of(marked.study, "length")["007"] == "1.5"
    assert plan.warnings == ("table.csv has no row for 1 specimen: c.",)


def test_unmatched_rows_and_replaced_values_are_named(marked):
    marked("id,site / 007,north / b,south / c,east")
    plan = marked("id,Site / 007,west / b, / c,east / zed,north")
    assert values_of(marked.study, "site") == {"007": "west", "b": "south", "c": "east"}
    assert "zed" in plan.warnings[0]
    assert "007 (north by west)" in plan.warnings[1]


def test_a_table_that_joins_nothing_is_refused_unless_it_only_lies_in_a_folder(marked, tmp_path):
    with pytest.raises(InputError, match=r"no row names .* zed; the project has 007"):
        marked("id,site / zed,north")
    assert any(line.startswith("Skipped") for line in marked.files(tmp_path).warnings)


def test_points_under_unknown_headers_are_not_taken_for_fields(marked):
    with pytest.raises(InputError):
        marked("specimen,across,down / b,1,2 / b,3,4 / c,1,2 / c,5,6")


def test_names_and_folders_give_fields(importer, tmp_path):
    for name in ("2020/left/perch_north_1.png", "2021/right/pike_south_2_b.png", "2021/left/x.png"):
        image(tmp_path / "photos" / name)
    plan = importer.files("photos", name_fields="{species}_*_{n}.png", folder_fields="year/side")
    fields = {
        item.name: importer.study.data(id).fields for id, item in importer.study.items.items()
    }
    assert fields == {
        "perch_north_1.png": {"species": "perch", "n": "1", "year": "2020", "side": "left"},
        "pike_south_2_b.png": {"species": "pike", "n": "2_b", "year": "2021", "side": "right"},
        "x.png": {"year": "2021", "side": "left"},
    }
    assert "does not fit 1 image: x.png" in plan.warnings[0]


def test_specimens_with_no_image_take_the_folder_of_their_file(importer, tmp_path):
    for species in ("perch", "pike"):
        write(tmp_path / "fish" / species / "all.tps", f"LM=1\n1 2\nID={species}1\n")
    importer.files("fish", folder_fields="species")
    assert values_of(importer.study, "species") == {"perch1": "perch", "pike1": "pike"}


@pytest.mark.parametrize("pattern", ["plain", "{a}{b}", "{a}_{a}", "{a}_{b"])
def test_a_pattern_that_cannot_be_used_is_refused(marked, pattern):
    with pytest.raises(StudioError, match="The pattern"):
        marked.files("marks.csv", name_fields=pattern)


def test_the_otolith_classifiers_join_as_they_are(importer, real_data):
    importer.files(real_data / "studies" / "otoliths")
    populations = values_of(importer.study, "Pop")
    assert sum(map(bool, populations.values())) == 49
    assert populations["1_0X_PP_04_23_070"] == "CN"


def test_merged_cells_above_the_header_are_passed_over(importer, tmp_path):
    (tmp_path / "marks.csv").write_text("shape,landmark,x,y\na,tip,1,2\nb,tip,3,4\n")
    (tmp_path / "fish.csv").write_text("Fish,,Size\nID,species,length\na,perch,10\nb,roach,12\n")
    importer.files("marks.csv", "fish.csv")
    first = next(iter(importer.study.items))
    assert importer.study.data(first).fields == {"species": "perch", "length": "10"}


def test_a_header_with_no_rows_is_refused_as_such(marked):
    with pytest.raises(InputError, match="no rows below the header"):
        marked("specimen,species,site")


def test_a_table_that_joins_nothing_says_once_how_to_name_its_columns(marked):
    with pytest.raises(InputError) as refusal:
        marked("id,site / zed,north")
    assert str(refusal.value).count("--column") == 1
