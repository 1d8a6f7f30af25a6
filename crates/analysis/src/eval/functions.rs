//! CloudFormation's intrinsic functions.

use std::net::Ipv4Addr;

use eksynth_aws::ec2::{CfnSecurityGroup, CfnSubnet, CfnVpc};
use eksynth_aws::eks::{CfnCluster, CfnNodegroup};
use eksynth_core::{DYNAMIC_REFERENCE, Json, SubPart, any_word, sub_parts};
use ipnet::Ipv4Net;

use super::stack::Stack;
use super::value::Data;
use super::{Resource, Symbol, Val, has_symbols};

/// Longer text counts as unknown. No template holds as much.
const MAX_TEXT_LENGTH: usize = 1 << 20;

impl<'a> Stack<'a> {
    /// Evaluates JSON that is not in the template. Report it with [`Val::used_at`].
    pub fn computed(&'a self, json: Json) -> Val<'a> {
        self.value(self.world.values.alloc(json))
    }

    /// Tells known text from text that holds symbols or dynamic references.
    pub(super) fn classify(&'a self, json: &'a Json, text: &'a str) -> Data<'a> {
        // Nearly all text ends here.
        if !any_word(text, |word| word.has(b'{') || !word.is_ascii()) {
            return Data::Known(json);
        }
        if text.contains(DYNAMIC_REFERENCE) {
            return self.without_dynamic_references(text).data;
        }
        let mut characters = text.chars();
        let whole = characters.next().filter(|_| characters.next().is_none());
        match whole.and_then(|character| self.world.symbol(character)) {
            Some(symbol) => Data::Symbol(symbol),
            None if has_symbols(text) => Data::Partial(text),
            None => Data::Known(json),
        }
    }

    fn without_dynamic_references(&'a self, text: &str) -> Val<'a> {
        let mut pieces = text.split(DYNAMIC_REFERENCE);
        let mut result = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (name, after) = piece.split_once("}}").unwrap_or((piece, ""));
            let reference =
                self.world.values.alloc([DYNAMIC_REFERENCE, name, "}}"].concat().into());
            result.push(self.world.character(Symbol::Other(self.number, reference)));
            result.push_str(after);
        }
        self.computed(result.into())
    }

    /// The result of `call`, which is written at `site`.
    pub(super) fn call(
        &'a self,
        site: Val<'a>,
        call: &'a Json,
        name: &str,
        argument: &'a Json,
    ) -> Val<'a> {
        // These two choose among values that are written in place, and so keep their own sites.
        let chosen = match name {
            "Fn::If" => self.world.step(|| Some(self.value(self.branch(argument)?))),
            "Fn::Select" => self.world.step(|| self.select(site, argument)),
            _ => self
                .world
                .step(|| self.function(site, name, argument))
                .map(|value| value.used_at(site)),
        };
        chosen.unwrap_or_else(|| {
            let chooses =
                |json: &Json| json.get("Fn::If").is_some() || json["Ref"] == "AWS::NoValue";
            let open = matches!(name, "Fn::If" | "Fn::Transform")
                || (matches!(name, "Fn::Select" | "Fn::FindInMap")
                    && argument.find(&chooses).is_some());
            site.with(if open {
                Data::Undecided
            } else {
                Data::Symbol(Symbol::Other(self.number, call))
            })
        })
    }

    fn function(&'a self, site: Val<'a>, name: &str, argument: &'a Json) -> Option<Val<'a>> {
        match name {
            "Ref" => self.reference(site, self.value(argument).text()?),
            "Fn::GetAtt" => {
                let listed = || Some((argument[0].as_str()?, self.value(&argument[1]).text()?));
                let (id, attribute) =
                    argument.as_str().map_or_else(listed, |text| text.split_once('.'))?;
                Some(self.attribute(site, self.resource(id)?, attribute))
            }
            "Fn::Sub" => self.substitute(site, argument),
            "Fn::Join" => self.join(argument),
            "Fn::Split" => self.split(argument),
            "Fn::FindInMap" => self.find_in_map(argument),
            "Fn::ImportValue" => {
                let export =
                    self.world.assembly.export(self.artifact, self.value(argument).text()?)?;
                Some(self.world.stack(export.stack).value(&export.output["Value"]))
                    .filter(|value| value.is_set())
            }
            "Fn::Cidr" => {
                let blocks = self.blocks(argument)?.map(|block| block.to_string());
                Some(self.computed(blocks.collect::<Vec<_>>().into()))
            }
            _ => None,
        }
    }

    fn reference(&'a self, site: Val<'a>, name: &'a str) -> Option<Val<'a>> {
        let symbol = |symbol| Some(site.with(Data::Symbol(symbol)));
        if let Some(resource) = self.resource(name) {
            return symbol(Symbol::Resource(resource, None));
        }
        let known = match name {
            "AWS::NoValue" => return Some(site.absent()),
            "AWS::Region" => self.region(),
            "AWS::Partition" => self.partition(),
            "AWS::AccountId" => self.artifact.settings.account.as_deref(),
            "AWS::URLSuffix" => match self.partition() {
                Some("aws" | "aws-us-gov") => Some("amazonaws.com"),
                Some("aws-cn") => Some("amazonaws.com.cn"),
                _ => None,
            },
            _ => {
                return self
                    .default_of(name)
                    .or_else(|| symbol(Symbol::Parameter(self.number, name)));
            }
        };
        known.map(|text| self.computed(text.into())).or_else(|| symbol(Symbol::Pseudo(name)))
    }

    fn default_of(&'a self, name: &str) -> Option<Val<'a>> {
        let parameter = self.parameter(name)?;
        let kind = parameter["Type"].as_str()?;
        let default = self.world.chosen(self.number, name).unwrap_or(&parameter["Default"]);
        // An empty default says "fill this in" or "not used", and an SSM one only names the value.
        let text =
            default.as_text().filter(|text| !text.is_empty() || self.world.in_condition.get())?;
        if kind.starts_with("AWS::SSM::Parameter::Value") {
            None
        } else if kind == "CommaDelimitedList" || kind.starts_with("List<") {
            Some(self.computed(text.split(',').map(str::trim).collect::<Vec<_>>().into()))
        } else if kind == "String" && default.as_str().is_none() {
            Some(self.computed(text.into()))
        } else {
            Some(self.value(default))
        }
    }

    fn attribute(&'a self, site: Val<'a>, resource: Resource<'a>, name: &'a str) -> Val<'a> {
        match (name, resource.type_name()) {
            ("OpenIdConnectIssuerUrl", CfnCluster::TYPE) => {
                let issuer = self.world.character(Symbol::Issuer(resource));
                return self.computed(format!("https://{issuer}").into());
            }
            // These attributes repeat the property of the same name.
            ("CidrBlock", CfnVpc::TYPE)
            | (
                "CidrBlock" | "AvailabilityZone" | "AvailabilityZoneId" | "VpcId",
                CfnSubnet::TYPE,
            )
            | ("VpcId", CfnSecurityGroup::TYPE)
            | ("ClusterName", CfnNodegroup::TYPE) => {
                let property = resource.get(name);
                if property.is_set() {
                    return property;
                }
            }
            _ => {}
        }
        site.with(Data::Symbol(Symbol::Resource(resource, Some(name))))
    }

    fn append(&'a self, text: &mut String, value: Val<'a>) -> Option<()> {
        match (value.partial(), value.data) {
            (Some(part), _) => text.push_str(part),
            (_, Data::Symbol(symbol)) => text.push(self.world.character(symbol)),
            (_, Data::Undecided) => {
                text.push(self.world.character(Symbol::Other(self.number, value.written())))
            }
            _ => return None,
        }
        (text.len() <= MAX_TEXT_LENGTH).then_some(())
    }

    fn substitute(&'a self, site: Val<'a>, argument: &'a Json) -> Option<Val<'a>> {
        let template = argument.as_str().or(argument[0].as_str())?;
        let mut text = String::with_capacity(template.len());
        for part in sub_parts(template) {
            let name = match part {
                SubPart::Text(part) => {
                    text.push_str(part);
                    continue;
                }
                SubPart::Variable(name) => name,
            };
            let value = match (argument[1].get(name), name.split_once('.')) {
                (Some(json), _) => self.value(json),
                (None, Some((id, attribute))) => match self.resource(id) {
                    Some(resource) => {
                        self.world.step(|| Some(self.attribute(site, resource, attribute)))?
                    }
                    None => site.with(Data::Symbol(Symbol::Parameter(self.number, name))),
                },
                (None, None) => self.reference(site, name)?,
            };
            if !value.is_absent() {
                self.append(&mut text, value)?;
            }
        }
        Some(self.computed(text.into()))
    }

    fn join(&'a self, argument: &'a Json) -> Option<Val<'a>> {
        let delimiter = self.value(&argument[0]).text()?;
        let list = Some(self.value(&argument[1])).filter(|list| list.is_list())?;
        let mut text = String::with_capacity(64);
        for (index, item) in list.items().enumerate() {
            text.push_str(if index == 0 { "" } else { delimiter });
            self.append(&mut text, item)?;
        }
        Some(self.computed(text.into()))
    }

    fn split(&'a self, argument: &'a Json) -> Option<Val<'a>> {
        let delimiter = argument[0].as_str().filter(|delimiter| !delimiter.is_empty())?;
        let mut text = String::new();
        self.append(&mut text, self.value(&argument[1]))?;
        let separates = matches!(delimiter, "," | "|" | "||" | ";" | " ");
        let cannot_hold_delimiter = |symbol| match symbol {
            Symbol::Resource(resource, _) => separates && resource.is_typed(),
            Symbol::Issuer(_) => separates || delimiter.ends_with("//"),
            Symbol::Pseudo(_) | Symbol::Zone(_) => separates,
            Symbol::Parameter(..) | Symbol::Other(..) => false,
        };
        let certain = text.chars().filter_map(|c| self.world.symbol(c)).all(cannot_hold_delimiter);
        certain.then(|| self.computed(text.split(delimiter).collect::<Vec<_>>().into()))
    }

    fn select(&'a self, site: Val<'a>, argument: &'a Json) -> Option<Val<'a>> {
        let index = usize::try_from(self.value(&argument[0]).int()?).ok()?;
        match argument[1].intrinsic() {
            Some(("Fn::GetAZs", _)) => Some(site.with(Data::Symbol(Symbol::Zone(index)))),
            Some(("Fn::Cidr", range)) => Some(
                self.computed(self.blocks(range)?.nth(index)?.to_string().into()).used_at(site),
            ),
            _ => {
                let list = self.value(&argument[1]);
                let item = list.stack.value(list.known()?.items().get(index)?);
                Some(if argument[1].as_array().is_some() { item } else { item.used_at(site) })
            }
        }
    }

    /// The blocks that `Fn::Cidr` cuts from a known IPv4 range.
    fn blocks(&'a self, argument: &'a Json) -> Option<impl Iterator<Item = Ipv4Net> + use<>> {
        let range: Ipv4Net = self.value(&argument[0]).text()?.parse().ok()?;
        let count =
            u32::try_from(self.value(&argument[1]).int()?).ok().filter(|count| *count <= 256)?;
        let bits = u8::try_from(self.value(&argument[2]).int()?).ok().filter(|bits| *bits < 32)?;
        let fits = u64::from(count) << bits <= 1 << (32 - range.prefix_len());
        let first = range.network().to_bits();
        let block =
            move |index: u32| Ipv4Net::new(Ipv4Addr::from_bits(first + (index << bits)), 32 - bits);
        fits.then(|| (0..count).filter_map(move |index| block(index).ok()))
    }

    fn find_in_map(&'a self, argument: &'a Json) -> Option<Val<'a>> {
        let key = |index: usize| self.value(&argument[index]).text();
        let mapping = self.json()["Mappings"].get(key(0)?)?;
        let column = key(2)?;
        let default = argument[3].get("DefaultValue");
        let found = match key(1) {
            Some(row) => mapping[row].get(column).or(default),
            // Whichever row it is, they may all agree.
            None => {
                let mut cells = mapping.entries().map(|(_, row)| row.get(column));
                cells
                    .next()?
                    .filter(|first| default.is_none() && cells.all(|cell| cell == Some(first)))
            }
        };
        Some(self.value(found?))
    }
}
