//! `--to table` and `--to bars`: aligned columns, cut to the width of a terminal if there is one.
//!
//! The first rows set the widths. If a later cell is wider, its column grows from there on.

use std::io::{self, IsTerminal};

use anyhow::Result;
use protocol::Output;
use terminal_size::{Width, terminal_size_of};

use super::bars::Bars;
use super::cells::{Alignment, Extent, Line, Numbers, Table};
use super::text;
use super::widths::{self, Demand, GAP};
use crate::table::rows::Folder;

/// What is assumed of a terminal that does not tell its width.
const USUAL_WIDTH: usize = 80;

/// With no terminal nothing is cut, but one long cell must not pad all other rows.
const MAX_PADDED_WIDTH: usize = 200;

/// The longest bar. On a terminal it also takes at most a third of the width.
const MAX_BAR_WIDTH: usize = 40;

pub fn print(folder: &Folder, has_bars: bool, output: &mut Output) -> Result<()> {
    let screen = io::stdout().is_terminal().then(|| {
        terminal_size_of(io::stdout()).map_or(USUAL_WIDTH, |(Width(width), _)| width.into())
    });
    let mut table = Table::new(folder, if screen.is_some() { Extent::Start } else { Extent::All })?;
    let bar_width = screen.map_or(MAX_BAR_WIDTH, |width| MAX_BAR_WIDTH.min(width / 3));
    let bars = has_bars.then(|| Bars::new(&mut table, bar_width)).transpose()?;
    let mut grid = Grid { screen, bars, ..Grid::default() };

    let names = table.names.clone();
    let names: Vec<&[u8]> = names.iter().map(Vec::as_slice).collect();
    table.each_line(Extent::Start, |line, numbers| {
        if let Line::Cells(cells) = line {
            grid.alignment.add(cells, numbers);
            grid.measure(cells, true);
        }
        Ok(())
    })?;
    grid.measure(&names, false);
    grid.settle_widths();

    if !names.is_empty() {
        grid.print_header(&names, output)?;
    }
    table.each_line(Extent::All, |line, numbers| grid.print_line(line, numbers, output))?;
    grid.print_notes(table.may_lack_keys, output)
}

#[derive(Default)]
struct Grid {
    /// The width of the terminal, if stdout is one.
    screen: Option<usize>,
    bars: Option<Bars>,
    alignment: Alignment,
    demands: Vec<Demand>,
    /// The places of the columns that are shown, and their widths.
    places: Vec<usize>,
    widths: Vec<usize>,
    /// The line that is being built, and its current cell.
    line: String,
    cell: String,
}

impl Grid {
    /// Returns whether any column has grown. `are_values` is false for the names.
    fn measure(&mut self, cells: &[&[u8]], are_values: bool) -> bool {
        let mut has_grown = cells.len() > self.demands.len();
        self.demands.resize(self.demands.len().max(cells.len()), Demand::default());
        for (place, (cell, demand)) in cells.iter().zip(&mut self.demands).enumerate() {
            text::show(cell, &mut self.cell);
            let width = text::width(&self.cell).min(self.screen.unwrap_or(MAX_PADDED_WIDTH));
            let firm = if are_values && self.alignment.is_right(place) { width } else { 0 };
            let own = Demand {
                whole: width,
                firm,
                least: firm.min(text::short_number_width(&self.cell)),
            };
            has_grown |= demand.grow_to(own);
        }
        has_grown
    }

    fn settle_widths(&mut self) {
        for (place, demand) in self.demands.iter_mut().enumerate() {
            if !self.alignment.is_right(place) {
                *demand = Demand { whole: demand.whole, ..Demand::default() };
            }
        }
        let for_bars = self.bars.as_ref().map_or(0, |bars| GAP + bars.width);
        let Some(screen) = self.screen else {
            self.places = (0..self.demands.len()).collect();
            self.widths = self.demands.iter().map(|demand| demand.whole).collect();
            return;
        };
        // The columns stand here by their claim to room. A bar means nothing without its number.
        let mut places: Vec<usize> = (0..self.demands.len()).collect();
        let favoured = usize::from(self.bars.is_some()).min(places.len());
        places.rotate_right(favoured);
        let demands: Vec<_> = places.iter().map(|&place| self.demands[place]).collect();
        // A column that has been shown stays, even if a later number then makes the line too long.
        let room = screen.saturating_sub(for_bars).max(1);
        self.widths = widths::share(&demands, room, self.widths.len());
        places.truncate(self.widths.len());
        places.rotate_left(favoured);
        self.widths.rotate_left(favoured);
        self.places = places;
    }

    fn print_header(&mut self, names: &[&[u8]], output: &mut Output) -> Result<()> {
        self.lay_out(names);
        output.line(self.line.trim_end_matches(' ').as_bytes())?;
        let rules: Vec<String> = self.widths.iter().map(|&width| "─".repeat(width)).collect();
        Ok(output.line(rules.join(&" ".repeat(GAP)).as_bytes())?)
    }

    fn print_line(&mut self, line: Line, numbers: &mut Numbers, output: &mut Output) -> Result<()> {
        let cells = match line {
            Line::Cells(cells) => cells,
            Line::Other(line) => return self.print_text(line, output),
        };
        if self.measure(cells, true) {
            self.settle_widths();
        }
        self.lay_out(cells);
        if let Some(bars) = &mut self.bars {
            bars.push(cells, numbers, &mut self.line)?;
        }
        Ok(output.line(self.line.trim_end_matches(' ').as_bytes())?)
    }

    /// Builds the line, with a gap after each cell.
    fn lay_out(&mut self, cells: &[&[u8]]) {
        self.line.clear();
        for (&place, &width) in self.places.iter().zip(&self.widths) {
            text::show(cells.get(place).copied().unwrap_or_default(), &mut self.cell);
            let room = if self.screen.is_some() { width } else { usize::MAX };
            let padding = width.saturating_sub(text::cut(&mut self.cell, room));
            let before = if self.alignment.is_right(place) { padding } else { 0 };
            self.line.extend(std::iter::repeat_n(' ', before));
            self.line += &self.cell;
            self.line.extend(std::iter::repeat_n(' ', padding - before + GAP));
        }
    }

    /// Prints a line that spans all columns.
    fn print_text(&mut self, line: &[u8], output: &mut Output) -> Result<()> {
        text::show(line, &mut self.cell);
        text::cut(&mut self.cell, self.screen.unwrap_or(usize::MAX));
        Ok(output.line(self.cell.as_bytes())?)
    }

    fn print_notes(&mut self, may_lack_keys: bool, output: &mut Output) -> Result<()> {
        let hidden = self.demands.len() - self.widths.len();
        if hidden > 0 {
            let columns = if hidden == 1 { "column" } else { "columns" };
            self.print_text(
                format!("({hidden} more {columns}; --to tsv prints all)").as_bytes(),
                output,
            )?;
        }
        if may_lack_keys {
            self.print_text(b"(only the keys of the first rows; --to tsv prints all)", output)?;
        }
        Ok(())
    }
}
