//! A table that holds only the cells in view.

use leptos::html::Div;
use leptos::prelude::*;
use pcaplab::base::words::count;
use pcaplab::panels::Query;
use pcaplab::panels::grid::{Grid, Heading, Line, Rows, Window};
use pcaplab::plot::Series;

use super::Marker;
use crate::answers::{ask, content, problem};
use crate::canvas::size_of;
use crate::messages::Problem;
use crate::state::State;

const LINE_HEIGHT: f64 = 24.0;
const CLASS_WIDTH: f32 = 112.0;
/// Browsers cannot make an element much taller, so beyond this the scroll bar covers more rows.
const TALLEST: f64 = 8_000_000.0;
/// Columns are asked for this far to each side, and again only after scrolling half as far.
const MARGIN: f32 = 400.0;

#[component]
pub fn GridView(
    #[prop(into)] rows: Signal<Rows>,
    /// Called with the number of a row that is clicked.
    on_pick: impl Fn(u32) + Copy + Send + Sync + 'static,
    /// The row to mark, besides the selected ones.
    #[prop(optional, into)]
    picked: Signal<Option<u32>>,
    /// Receives "934 flows, 80 columns."
    #[prop(optional)]
    caption: RwSignal<String>,
) -> impl IntoView {
    let state = State::get();
    let viewport = NodeRef::<Div>::new();
    let size = size_of(viewport);
    let (scroll, sort, total) =
        (RwSignal::new((0.0, 0.0)), RwSignal::new(None::<(String, bool)>), RwSignal::new(0usize));
    let height = Memo::new(move |_| ((total.get() + 1) as f64 * LINE_HEIGHT).min(TALLEST));
    let latest = ask::<Grid>(state, move || {
        let (size, (left, top)) = (size.get()?, scroll.get());
        let lines = ((f64::from(size.height) / LINE_HEIGHT) as usize).max(2);
        let share = top / (height.get() - f64::from(size.height)).max(1.0);
        let first = (share * total.get().saturating_sub(lines - 1) as f64).round() as usize;
        let left = (left as f32 / MARGIN * 2.0).floor() * MARGIN / 2.0 - MARGIN;
        Some(Query::Grid(Window {
            rows: rows.get(),
            sort: sort.get(),
            first,
            count: lines,
            left,
            width: size.width + 2.0 * MARGIN,
        }))
    });
    Effect::new(move |_| {
        let grid = content(latest)?;
        total.maybe_update(|total| std::mem::replace(total, grid.total_rows) != grid.total_rows);
        caption.set(format!(
            "{}, {}.",
            count(grid.total_rows, &grid.noun),
            count(grid.total_columns, "column")
        ));
        Some(())
    });
    Effect::new(move || {
        rows.track();
        sort.track();
        viewport.get_untracked().inspect(|viewport| viewport.set_scroll_top(0));
    });

    let heading = move |Heading { name, help, width, is_numeric, is_feature }| {
        let order =
            sort.get().filter(|(sorted, _)| *sorted == name).map(|(_, descending)| descending);
        // Largest first, then smallest first, then as it was.
        let next = order
            .map_or(Some(is_numeric), |descending| {
                (descending == is_numeric).then_some(!descending)
            })
            .map(|descending| (name.clone(), descending));
        view! {
            <th scope="col" class:number=is_numeric class:aside=!is_feature style:width=format!("{width}px")
                aria-sort=order.map(|descending| if descending { "descending" } else { "ascending" })>
                <button data-help=help on:click=move |_| sort.set(next.clone())>{name}</button>
            </th>
        }
    };
    let table = move || {
        let grid = content(latest)?;
        let has_class = grid.lines.first().is_some_and(|line| line.class.is_some());
        let line = |(place, line): (usize, &Line)| {
            let (row, is_selected) = (line.row, line.is_selected);
            let class = line.class.clone().map(|(class, name)| view! { <th scope="row"><Marker series=Series::Class(class) />{name}</th> });
            let cells = line.cells.iter().zip(&grid.headings).map(
                |(cell, heading)| view! { <td class:number=heading.is_numeric>{cell.clone()}</td> },
            );
            view! {
                <tr tabindex="0" aria-rowindex=grid.first + place + 2 class:selected=move || is_selected || picked.get() == Some(row)
                    on:click=move |_| on_pick(row) on:keydown=move |event| if event.key() == "Enter" { on_pick(row) }>
                    {class}{cells.collect_view()}
                </tr>
            }
        };
        let class_width = if has_class { CLASS_WIDTH } else { 0.0 };
        let width: f32 = grid.headings.iter().map(|heading| heading.width).sum();
        Some(view! {
            <div style:height=move || format!("{}px", height.get()) style:width=format!("{}px", grid.total_width + class_width)>
                <div class="in-view" style:max-height=move || format!("{}px", size.get().map_or(0.0, |size| size.height))>
                    <table aria-rowcount=grid.total_rows + 1 style:margin-left=format!("{}px", grid.left) style:width=format!("{}px", width + class_width)>
                        <thead><tr>
                            {has_class.then(|| view! { <th scope="col" class="class" style:width=format!("{CLASS_WIDTH}px")>"class"</th> })}
                            {grid.headings.iter().cloned().map(heading).collect_view()}
                        </tr></thead>
                        <tbody>{grid.lines.iter().enumerate().map(line).collect_view()}</tbody>
                    </table>
                </div>
            </div>
        })
    };
    let scrolled = move |_| {
        viewport.get().inspect(|viewport| {
            scroll.set((f64::from(viewport.scroll_left()), f64::from(viewport.scroll_top())))
        });
    };
    view! {
        <div class="grid" node_ref=viewport on:scroll=scrolled>
            {table}
            <Problem text=Signal::derive(move || problem(latest)) />
        </div>
    }
}
