use yew::prelude::*;

use super::{
    overview::Overview, plugin_card::PluginCard, workload_detail::WorkloadDetail, workload_table::WorkloadTable,
};
use crate::components::parts::{Assumptions, Empty, Findings, HandOver, Quotas};
use crate::page::ViewProps;

const DEPLOYMENT: &str = include_str!("../../../../examples/web.yaml");

#[component]
pub(crate) fn Workloads(ViewProps { page }: &ViewProps) -> Html {
    let report = &page.check;
    let is_empty = report.workloads.is_empty() && report.findings.is_empty();
    let deployment = || DEPLOYMENT.split_inclusive('\n').filter(|line| !line.starts_with('#')).collect::<String>();
    html! {
        <>
            if is_empty {
                <Empty
                    page={page.clone()}
                    title="No workloads yet"
                    text="Paste a Deployment, a Pod or the output of helm template, or drop files on this page. \
                          A fragment from a chat will do."
                    insert={vec![("Insert a Deployment", deployment())]}
                    kubectl="kubectl get deploy,sts,ds,hpa,limitrange,quota -o yaml"
                />
            } else {
                <Overview report={report.clone()} />
            }
            if !page.plugins.is_empty() {
                <section class="stack" aria-label="Plugins">
                    for plugin in &page.plugins {
                        <PluginCard key={plugin.file.as_str()} page={page.clone()} plugin={plugin.clone()} />
                    }
                </section>
            }
            if !report.findings.is_empty() {
                <section aria-label="Findings">
                    <h2 class="visually-hidden">{ "Findings" }</h2>
                    <Findings page={page.clone()} first={if report.workloads.len() > 5 { 2 } else { 5 }} />
                </section>
            }
            if !report.workloads.is_empty() {
                <WorkloadTable page={page.clone()} />
                <WorkloadDetail page={page.clone()} />
            }
            if !report.quotas.is_empty() {
                <section aria-label="Quotas">
                    <h2>{ "Quotas" }</h2>
                    <Quotas quotas={report.quotas.clone()} />
                </section>
            }
            if !is_empty {
                <Assumptions header={report.header.clone()} />
                <HandOver page={page.clone()} args={vec!["check".to_owned()]} />
            }
        </>
    }
}
