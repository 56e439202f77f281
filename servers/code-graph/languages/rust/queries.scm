(use_declaration) @import
(extern_crate_declaration alias: (_)) @import
(mod_item !body) @import
(mod_item name: (_) @name body: (_)) @definition.module

(struct_item name: (_) @name) @definition.class
(enum_item name: (_) @name) @definition.class
(union_item name: (_) @name) @definition.class
(trait_item name: (_) @name) @definition.interface
(type_item name: (_) @name type: (_) @type) @definition.type
(impl_item type: (_) @owner) @definition.extension
(impl_item trait: (_) @reference.implements)
(trait_item bounds: (trait_bounds [(type_identifier) (scoped_type_identifier) (generic_type)] @reference.inherits))
(type_parameter name: (_) @name bounds: (_)? @type) @definition.typeParameter

(function_item name: (_) @name return_type: (_)? @type) @definition.function
(function_signature_item name: (_) @name @flag.signature return_type: (_)? @type) @definition.function
(macro_definition name: (_) @name @detail) @definition.function
(closure_expression) @definition.function
(visibility_modifier) @flag.exported

(field_declaration name: (_) @name type: (_) @type) @definition.field
(struct_item body: (ordered_field_declaration_list type: (_) @type @detail @definition.field))
(enum_variant name: (_) @name @detail) @definition.field
(const_item name: (_) @name type: (_) @type value: (string_literal)? @value) @definition.variable
(static_item name: (_) @name type: (_) @type value: (string_literal)? @value) @definition.variable
(parameter pattern: (identifier) @name type: (_) @type) @definition.parameter
(closure_parameters (identifier) @name @definition.parameter)
(let_declaration pattern: (identifier) @name type: (_)? @type value: (_)? @value) @definition.variable
(for_expression pattern: (identifier) @name @definition.variable value: (_) @element)
(tuple_pattern (identifier) @name @detail @definition.variable)
(tuple_struct_pattern type: (_) (identifier) @name @detail @definition.variable)
(field_pattern name: (shorthand_field_identifier) @name @definition.variable)
[(block) (match_arm) (for_expression)] @scope

(call_expression function: (_) @callee arguments: (_) @arguments) @call
(struct_expression name: (_) @callee) @new
(macro_invocation macro: (_) @at) @callee @call
(token_tree (identifier) @at @call . (token_tree) @callee)
(attribute_item (attribute) @callee) @decorator
(arguments [(identifier) (scoped_identifier)] @reference.value)
(scoped_type_identifier) @reference.type
(type_identifier) @reference.type
