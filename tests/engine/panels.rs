//! Figures, and what clicking them selects.

use pcaplab::base::Result;
use pcaplab::learn::MODELS;
use pcaplab::panels::grid::{Grid, Rows, Window};
use pcaplab::panels::packet::Dissection;
use pcaplab::panels::selection::{Description, Selection};
use pcaplab::panels::{self, Answer, Download, Format, Query, Question};
use pcaplab::plot::{Figure, Ink, Mark, Series, Size, Target};
use pcaplab::settings::{Choices, Panel};

use crate::support::*;
use crate::wire::*;

const SIZE: Size = Size { width: 800.0, height: 420.0 };

pub fn ask<T: TryFrom<Answer, Error = ()>>(
    lab: &Lab,
    settings: &str,
    target: Option<&Target>,
    query: Query,
) -> Result<T> {
    let experiment = lab.experiment(settings);
    let selection =
        target.map(|target| Selection { experiment: experiment.clone(), target: target.clone() });
    block_on(panels::answer(&lab.engine, &Question { experiment, selection, query }))
        .map(|answer| T::try_from(answer).unwrap())
}

pub fn figure(lab: &Lab, settings: &str, panel: Panel) -> Figure {
    ask(lab, settings, None, Query::Figure(panel, SIZE)).unwrap()
}

fn selected_rows(lab: &Lab, settings: &str, target: &Target) -> Vec<u32> {
    let window = Window {
        rows: Rows::Selected,
        sort: None,
        first: 0,
        count: 1 << 20,
        left: 0.0,
        width: 1.0,
    };
    ask::<Grid>(lab, settings, Some(target), Query::Grid(window))
        .unwrap()
        .lines
        .iter()
        .map(|line| line.row)
        .collect()
}

#[test]
fn every_panel_draws_or_explains_at_any_size_on_awkward_data() {
    let labs = [
        Lab::open(
            ["call-1", "shell-1"]
                .map(|name| project(&format!("public/samples/apps/{name}.pcap.gz"))),
        ),
        Lab::one(steady([udp(A, B, 1)])),
        Lab::of(&[
            ("a", &steady([udp(A, B, 1), udp((A.0, 9), B, 1)])),
            ("b", &steady([udp(A, B, 7)])),
        ]),
        Lab::one("x,label\n1,a\n2,a\n3,b\n4,b\n5,a\n,b\n"),
        Lab::one("kind,label\nu,a\nu,a\nv,b\nv,b\nu,a\nv,a\n"),
        Lab::one("x,y\n1e300,1e-300\n-1e300,0\n5,inf\n7,2e-300\n8,0\n"),
    ];
    let mut drawn = 0;
    for (lab, model, size) in labs.iter().flat_map(|lab| {
        MODELS.iter().flat_map(move |model| [SIZE, Size::default()].map(|size| (lab, model, size)))
    }) {
        // Two models stand for all on the panels that are no model's own.
        let is_own = |panel: &&Panel| {
            ["tree", "linear"].contains(&model.key)
                || model.tasks.iter().any(|(_, own)| own.contains(panel))
        };
        for (&panel, extra) in Panel::ALL.iter().filter(is_own).flat_map(|panel| {
            ["", "boundary=slice; features=stats,nprint; nprint=udp; max_iter=20; epochs=2; encoder_epochs=2; n_estimators=3", "inputs=axes; log=0", "normal=all; match=file; n_estimators=3"]
                .map(|extra| (panel, extra))
        }) {
            let settings = format!("model={}; {extra}", model.key);
            match ask::<Figure>(lab, &settings, Some(&Target::Row(0)), Query::Figure(panel, size)) {
                Ok(figure) => {
                    assert!(
                        !figure.title.is_empty()
                            && !figure.summary.is_empty()
                            && !figure.caption.contains("NaN"),
                        "{panel:?} with {settings}: {}",
                        figure.caption
                    );
                    assert!(
                        figure.points.iter().all(|point| figure
                            .frame
                            .as_ref()
                            .unwrap()
                            .area
                            .contains(point.at)),
                        "{panel:?} with {settings}"
                    );
                    drawn += 1;
                }
                Err(problem) => assert!(problem.0.ends_with('.'), "{problem}"),
            }
        }
    }
    assert!(drawn > 500, "{drawn}");
}

#[test]
fn a_leafs_region_holds_exactly_its_training_points() {
    let lab = Lab::apps();
    let (boundary, tree) =
        (figure(&lab, "max_depth=3", Panel::Boundary), figure(&lab, "max_depth=3", Panel::Tree));
    let leaves: Vec<_> = tree.hits.iter().filter(|hit| hit.tip.starts_with("Leaf")).collect();
    assert!(leaves.len() >= 5);
    let mut total = 0;
    for leaf in leaves {
        let region = boundary.hits.iter().find(|hit| hit.target == leaf.target).unwrap().area;
        let mut inside: Vec<u32> = boundary
            .points
            .iter()
            .filter(|point| !point.style.is_hollow && region.contains(point.at))
            .map(|point| point.row)
            .collect();
        inside.sort_unstable();
        assert_eq!(selected_rows(&lab, "max_depth=3", &leaf.target), inside);
        total += inside.len();
    }
    assert_eq!(total, lab.report("")["training"]["rows"]);
}

#[test]
fn the_painted_regions_are_the_refitted_models_answers() {
    let lab = Lab::apps();
    let boundary = figure(&lab, "model=logistic", Panel::Boundary);
    let raster = &boundary.rasters[0];
    let painted = |(x, y): (f32, f32)| {
        let column =
            ((x - raster.area.left) / raster.area.width() * raster.columns as f32) as usize;
        let row = ((y - raster.area.top) / raster.area.height()
            * (raster.cells.len() / 2 / raster.columns) as f32) as usize;
        raster.inks[usize::from(raster.cells[2 * (row * raster.columns + column)])]
    };
    let validation: Vec<_> = boundary.points.iter().filter(|point| point.style.is_hollow).collect();
    let seen =
        validation.iter().filter(|point| painted(point.at) == Ink::Series(point.series)).count()
            as f64
            / validation.len() as f64;
    let accuracy =
        lab.report("model=logistic; inputs=axes")["validation"]["accuracy"].as_f64().unwrap();
    assert_close([seen], [accuracy], 0.015, "accuracy read off the picture");
    assert_says(
        &boundary.caption,
        &["Refitted on these two features", &format!("validation accuracy {accuracy:.2}")],
    );
    assert_says(
        &figure(&lab, "model=logistic; boundary=slice", Panel::Boundary).caption,
        &["A slice through the full model"],
    );
}

#[test]
fn a_slice_passes_through_the_selected_leaf() {
    let (lab, settings) = (Lab::apps(), "boundary=slice");
    for leaf in
        figure(&lab, settings, Panel::Tree).hits.iter().filter(|hit| hit.tip.starts_with("Leaf"))
    {
        let slice: Figure =
            ask(&lab, settings, Some(&leaf.target), Query::Figure(Panel::Boundary, SIZE)).unwrap();
        assert!(
            slice.hits.iter().any(|hit| hit.target == leaf.target && hit.tip == leaf.tip),
            "{}",
            leaf.tip
        );
    }
}

#[test]
fn test_rows_are_not_drawn_and_sampling_is_stated() {
    let lab = Lab::apps();
    let parts = texts(&lab.table(""), "split");
    assert!(
        figure(&lab, "", Panel::Boundary)
            .points
            .iter()
            .all(|point| parts[point.row as usize] != "test")
    );
    assert_says(
        &figure(&lab, "rows=packets", Panel::Scatter).caption,
        &["A sample of", "of 74,168 packets"],
    );
    assert_says(
        &figure(&lab, "rows=packets; model=hierarchical", Panel::Dendrogram).caption,
        &["a sample of 3,000 of 74,168"],
    );
}

#[test]
fn a_matrix_cell_and_a_brush_select_their_rows() {
    let lab = Lab::apps();
    let confusion = &lab.report("")["validation"]["confusion"];
    assert_eq!(
        selected_rows(&lab, "", &Target::Cell { actual: 4, predicted: 0 }).len(),
        confusion[4][0]
    );

    let scatter = figure(&lab, "x=gap_std; y=bytes", Panel::Scatter);
    let (area, target) = scatter.brushed((300.0, 60.0), (600.0, 300.0)).unwrap();
    let rows = selected_rows(&lab, "", &target);
    for point in scatter
        .points
        .iter()
        .filter(|point| area.inset(1.0).contains(point.at) == area.inset(-1.0).contains(point.at))
    {
        assert_eq!(rows.contains(&point.row), area.contains(point.at));
    }
    let filter = ask::<Description>(
        &lab,
        "",
        Some(&Target::Cell { actual: 4, predicted: 0 }),
        Query::Selected,
    )
    .unwrap()
    .filter
    .unwrap();
    let labels = texts(&lab.table(&format!("rule.0.filter={filter}; rule.0.class=mine")), "label");
    assert_eq!(labels.iter().filter(|label| *label == "mine").count(), confusion[4][0]);
}

#[test]
fn dragging_the_cut_changes_the_clusters() {
    let lab = Lab::apps();
    let dendrogram = figure(&lab, "model=hierarchical", Panel::Dendrogram);
    let (handle, top) = (&dendrogram.handles[0], dendrogram.frame.as_ref().unwrap().area.top);
    let clusters = |to| {
        let Some(Target::Set(changes)) = dendrogram.dragged(handle, handle.area.centre(), to)
        else {
            panic!("a drag sets a height")
        };
        lab.report(&format!("model=hierarchical; {}={}", changes[0].0, changes[0].1))["clusters"]["sizes"]
            .as_array()
            .unwrap()
            .len()
    };
    assert_eq!(
        [clusters(handle.area.centre()), clusters((0.0, top)), clusters((0.0, 9999.0))],
        [4, 1, 50]
    );
}

#[test]
fn a_histogram_counts_every_row_once() {
    let lab = Lab::apps();
    for column in ["bytes", "syn", "size_mean"] {
        let settings = format!("x={column}; label=none");
        let histogram = figure(&lab, &settings, Panel::Histogram);
        let mut rows: Vec<u32> = histogram
            .hits
            .iter()
            .flat_map(|bar| selected_rows(&lab, &settings, &bar.target))
            .collect();
        rows.sort_unstable();
        assert!(rows.into_iter().eq(0..lab.table("").row_count() as u32), "{column}");
        assert!(histogram.marks.iter().any(|mark| matches!(mark, Mark::Polygon { paint, .. } if paint.ink == Series::Class(0).into())
        ));
    }
}

#[test]
fn a_row_leads_to_its_packets_their_bytes_and_a_capture_of_them() {
    let (first, second) =
        (ethernet(0x0800, &tcp(A, B, SYN, (77, 0), 0)), ethernet(0x0800, &dns("a.example", None)));
    let (zipped, raw) =
        (gzip(&pcap(ETHERNET, [(0.0, second), (1.5, first.clone())])), steady([udp(A, B, 3)]));
    let lab = Lab::of(&[("a", &zipped), ("b", &raw)]);
    let packet: Dissection = ask(&lab, "", None, Query::Packet { row: 1, place: 0 }).unwrap();
    let seq = packet
        .layers
        .iter()
        .flat_map(|layer| &layer.fields)
        .find(|field| field.name == "Sequence number")
        .unwrap();
    assert_eq!(
        (&packet.bytes, seq.value.as_str(), &first[seq.bytes.clone()]),
        (&first, "77", &[0, 0, 0, 77][..])
    );

    let everything = Target::Matching { filter: "packets > 0".into(), title: String::new() };
    for (target, name, lengths) in [
        (Target::Row(1), "selection.pcap", &[54.0][..]),
        (everything, "selection.pcapng", &[69.0, 54.0, 31.0]),
    ] {
        let saved: Download =
            ask(&lab, "", Some(&target), Query::Download(Format::Capture)).unwrap();
        let table = Lab::one(&saved.bytes).table("rows=packets");
        assert_eq!((saved.name.as_str(), &numbers(&table, "length")[..]), (name, lengths));
        assert!(
            texts(&table, "time").contains(&"1700000001.500000000".into())
                && !texts(&table, "src_ip").contains(&String::new())
        );
    }
}

#[test]
fn a_table_sorts_with_missing_values_last() {
    let lab = Lab::one("n,t\n2,b\n,c\n-1,\n10,a\n");
    let order = |column: &str, descending| {
        let window = Window {
            rows: Rows::All,
            sort: Some((column.into(), descending)),
            first: 0,
            count: 9,
            left: 0.0,
            width: 900.0,
        };
        ask::<Grid>(&lab, "", None, Query::Grid(window))
            .unwrap()
            .lines
            .iter()
            .map(|line| line.row)
            .collect::<Vec<_>>()
    };
    assert_eq!(
        [order("n", false), order("n", true), order("t", false), order("t", true)],
        [[2, 0, 3, 1], [3, 0, 2, 1], [3, 0, 1, 2], [1, 0, 3, 2]]
    );
}
