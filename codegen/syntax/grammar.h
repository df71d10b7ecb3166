#pragma once

#include <tao/pegtl.hpp>

// MATLAB function files, with line feeds as their only line ends. A rule's `kInBrackets` says that
// blanks separate elements there, as in `[1 -2]`.
namespace sil::codegen::syntax::grammar {
using namespace tao::pegtl;

// Rules that derive from this are the nodes of the parse tree.
struct Kept {};

struct Continuation : seq<string<'.', '.', '.'>, until<eolf>> {};
struct Space : sor<blank, Continuation> {};
struct Gap : star<Space> {};
template <char kBrace>
struct CommentFence : seq<star<blank>, one<'%', '#'>, one<kBrace>, star<blank>, eolf> {};
struct BlockComment : seq<bol, CommentFence<'{'>,
                          until<sor<CommentFence<'}'>, eof>, sor<BlockComment, until<eolf>>>> {};
struct Comment : seq<one<'%', '#'>, until<at<eolf>>> {};
struct LineEnd : seq<opt<Comment>, eol> {};
struct Filler : star<sor<BlockComment, Space, Comment, eol, one<',', ';'>>> {};

#define SIL_WORD(word) TAO_PEGTL_KEYWORD(word)
struct EndWord : sor<SIL_WORD("end"), SIL_WORD("endif"), SIL_WORD("endfor"), SIL_WORD("endwhile"),
                     SIL_WORD("endfunction")> {};
struct RefusedWord
    : sor<SIL_WORD("switch"), SIL_WORD("try"), SIL_WORD("global"), SIL_WORD("persistent"),
          SIL_WORD("parfor"), SIL_WORD("classdef"), SIL_WORD("spmd"), SIL_WORD("unwind_protect")> {
};
struct Keyword : sor<EndWord, RefusedWord, SIL_WORD("if"), SIL_WORD("elseif"), SIL_WORD("else"),
                     SIL_WORD("for"), SIL_WORD("while"), SIL_WORD("break"), SIL_WORD("continue"),
                     SIL_WORD("return"), SIL_WORD("function")> {};

// What is MATLAB, but outside the subset. Each ends the parse where it matches.
struct CellArray : one<'{'> {};
struct AnonymousFunction : seq<one<'@'>, Gap, one<'('>> {};
struct FieldOfElement : seq<one<'.'>, alpha> {};
struct DynamicField : string<'.', '('> {};
struct IndexedResult : one<'('> {};
struct Compound : sor<seq<one<'+', '-', '*', '/', '^'>, one<'='>>,
                      seq<sor<two<'+'>, two<'-'>>, Gap, sor<one<';'>, eolf>>> {};
struct ArgumentsBlock
    : seq<SIL_WORD("arguments"), Gap, opt<one<'('>, until<one<')'>>, Gap>, LineEnd> {};
struct CommandSyntax : seq<not_at<Keyword>, identifier, plus<blank>, not_at<EndWord>, alpha> {};
struct RefusedStatement : RefusedWord {};
struct NestedFunction : EndWord {};

struct Point : seq<one<'.'>, not_at<sor<one<'*', '/', '\\', '^', '\''>, two<'.'>>>> {};
struct Decimal : seq<sor<seq<plus<digit>, opt<Point, star<digit>>>, seq<one<'.'>, plus<digit>>>,
                     opt<one<'e', 'E', 'd', 'D'>, opt<one<'+', '-'>>, plus<digit>>,
                     opt<one<'i', 'j', 'I', 'J'>>> {};
struct Number
    : seq<sor<seq<one<'0'>, one<'x', 'X'>, plus<xdigit>>, Decimal>, not_at<identifier_other>>,
      Kept {};
template <char kQuote>
struct Quoted : seq<one<kQuote>, star<sor<two<kQuote>, not_one<kQuote, '\n'>>>, one<kQuote>> {};
struct Text : sor<Quoted<'\''>, Quoted<'"'>>, Kept {};
struct Word : seq<not_at<Keyword>, alpha, star<identifier_other>> {};
struct Name : seq<Word, star<one<'.'>, identifier>>, Kept {};
struct Handle : seq<one<'@'>, Word>, Kept {};
struct LastIndex : SIL_WORD("end"), Kept {};
struct Colon : seq<one<':'>, at<Gap, one<',', ')'>>>, Kept {};
struct Ignored : seq<one<'~'>, at<Gap, one<',', ']', ')'>>>, Kept {};

template <class Rule>
struct Operator : Rule, Kept {};
template <bool kInBrackets>
struct Expression;
struct Comma : seq<Gap, one<','>, Gap> {};
template <bool kInBrackets>
using Before = std::conditional_t<kInBrackets, success, Gap>;

struct Arguments
    : seq<one<'('>, Gap, opt<list<sor<Colon, Expression<false>>, Comma>>, Gap, one<')'>>,
      Kept {};
template <bool kInBrackets>
struct Reference : seq<Name, opt<Before<kInBrackets>, Arguments>>, Kept {};
struct Row : seq<list<sor<Ignored, Expression<true>>, sor<Comma, plus<Space>>>, opt<Comma>>,
             Kept {};
struct RowBreak : plus<sor<BlockComment, seq<Gap, sor<one<';'>, LineEnd>>>> {};
struct Matrix
    : seq<one<'['>, opt<RowBreak>, Gap, opt<Row, star<RowBreak, Gap, opt<Row>>>, Gap, one<']'>>,
      Kept {};
struct Parenthesised : seq<one<'('>, Gap, Expression<false>, Gap, one<')'>> {};

template <bool kInBrackets>
struct Primary : seq<sor<Number, Reference<kInBrackets>, Parenthesised, Matrix, Text, Handle,
                         LastIndex, AnonymousFunction, CellArray>,
                     opt<sor<CellArray, FieldOfElement, DynamicField, IndexedResult>>> {};

// An operator, and then what it applies to.
template <class Sign, class Operand>
struct Prefixed : seq<Operator<Sign>, Gap, Operand>, Kept {};
// Operands and operators from left to right.
template <class... Rules>
struct Chain : seq<Rules...>, Kept {};

struct Prefix : one<'+', '-', '~', '!'> {};
template <bool kInBrackets>
struct Exponent : sor<Prefixed<Prefix, Exponent<kInBrackets>>, Primary<kInBrackets>> {};
template <bool kInBrackets>
struct Power : seq<Chain<Primary<kInBrackets>,
                         star<sor<seq<Before<kInBrackets>, Operator<seq<opt<one<'.'>>, one<'\''>>>>,
                                  seq<Gap, Operator<seq<opt<one<'.'>>, one<'^'>>>, Gap,
                                      Exponent<kInBrackets>>>>>> {};
template <bool kInBrackets>
struct Unary : sor<Prefixed<Prefix, Unary<kInBrackets>>, Power<kInBrackets>> {};

template <class Operand, class Sign, class Guard = success>
using Level = Chain<Operand, star<Guard, Gap, Operator<Sign>, Gap, Operand>>;
struct StartsElement : seq<plus<Space>, one<'+', '-'>, not_at<Space>> {};
struct Times : seq<opt<one<'.'>>, one<'*', '/', '\\'>> {};
struct Compare : sor<seq<one<'=', '~', '!', '<', '>'>, one<'='>>, one<'<', '>'>> {};
template <char kSign>
struct Single : seq<one<kSign>, not_at<one<kSign>>> {};

template <bool kInBrackets>
struct Sum : seq<Level<Level<Unary<kInBrackets>, Times>, one<'+', '-'>,
                       std::conditional_t<kInBrackets, not_at<StartsElement>, success>>> {};
template <bool kInBrackets>
struct Comparison : seq<Level<Level<Sum<kInBrackets>, one<':'>>, Compare>> {};
template <bool kInBrackets>
struct Logic : seq<Level<Level<Comparison<kInBrackets>, Single<'&'>>, Single<'|'>>> {};
template <bool kInBrackets>
struct Expression : seq<Level<Level<Logic<kInBrackets>, two<'&'>>, two<'|'>>> {};

struct Statement;
struct Block : seq<Filler, star<not_at<EndWord>, Statement, Filler>>, Kept {};
struct Condition : seq<Gap, Expression<false>> {};
struct Branches : seq<Condition, Block,
                      opt<sor<seq<SIL_WORD("elseif"), Branches>, seq<SIL_WORD("else"), Block>>>>,
                  Kept {};
struct If : seq<SIL_WORD("if"), Branches, EndWord> {};
struct Counting : seq<Name, Gap, one<'='>, Condition> {};
struct For : seq<SIL_WORD("for"), Gap, sor<seq<one<'('>, Gap, Counting, Gap, one<')'>>, Counting>,
                 Block, EndWord>,
             Kept {};
struct While : seq<SIL_WORD("while"), Condition, Block, EndWord>, Kept {};
struct Jump : sor<SIL_WORD("break"), SIL_WORD("continue"), SIL_WORD("return")>, Kept {};
struct Simple : seq<Expression<false>, Gap, opt<sor<Compound, seq<one<'='>, Condition>>>, Gap,
                    at<sor<one<',', ';', '%', '#'>, eolf, EndWord>>>,
                Kept {};
struct Statement
    : sor<If, For, While, Jump, RefusedStatement, ArgumentsBlock, CommandSyntax, Simple> {};

struct Outputs
    : opt<sor<seq<one<'['>, Gap, opt<list<Name, sor<Comma, plus<Space>>>>, Gap, one<']'>>, Name>,
          Gap, one<'='>, Gap>,
      Kept {};
struct Inputs : opt<Gap, one<'('>, Gap, opt<list<sor<Name, Ignored>, Comma>>, Gap, one<')'>>,
                Kept {};
struct Function : seq<SIL_WORD("function"), Gap, Outputs, Name, Inputs, Block, opt<EndWord>>,
                  Kept {};
struct Script : seq<Statement> {};
struct File
    : seq<Filler, sor<seq<plus<Function, Filler>, opt<NestedFunction>>, Script, success>, eof> {};
#undef SIL_WORD

}  // namespace sil::codegen::syntax::grammar
